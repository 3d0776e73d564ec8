export const TABS: string[] = [
  `# Run with Ctrl-Enter. Under \`fanline dev\` you are
# signed in as demo_1. To be someone else, put
# {"Authorization": "Bearer TOKEN"} in Headers;
# \`npx fanline token demo_2\` prints a token.
query Feed($after: String) {
  feed(first: 10, after: $after) {
    edges {
      repostedBy {
        handle
      }
      node {
        id
        text
        createdAt
        replyCount
        reactionCounts {
          kind
          count
        }
        author {
          handle
          followerCount
        }
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
`,
  `mutation Post {
  createPost(input: { text: "Hello from GraphiQL" }) {
    post {
      id
      createdAt
    }
  }
}
`,
  `query Me {
  me {
    id
    handle
    followerCount
    followingCount
    following(first: 5) {
      edges {
        node {
          id
          handle
        }
      }
    }
  }
}
`,
  `query Suggestions {
  suggestions(first: 5) {
    edges {
      mutualCount
      node {
        id
        handle
      }
    }
  }
}
`,
  `# Paste an id from the Suggestions tab.
mutation Follow {
  follow(userId: "u0") {
    user {
      handle
      relationship {
        following
        requested
      }
    }
  }
}
`,
  `# Start this, then post from a second browser tab.
subscription Live {
  postAdded {
    node {
      text
      author {
        handle
      }
    }
  }
}
`,
];
