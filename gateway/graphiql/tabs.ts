// The tabs of a first visit. Each one's first operation runs as it stands; a later one may need an id in Variables.

interface Tab {
  query: string;
  variables?: string;
}

const needs = (variables: Record<string, string>): string => JSON.stringify(variables, null, 2);

export const TABS: Tab[] = [
  {
    query: `# Run with Ctrl-Enter. The top bar says who calls.
# For the next page, put endCursor into Variables
# as {"after": "..."}.
query Feed($after: String) {
  feed(first: 10, after: $after) {
    edges {
      repostedBy { handle }
      node {
        id
        text
        createdAt
        author { handle followerCount }
        replyCount
        reactionCounts { kind count }
        quoted { text }
      }
    }
    pageInfo { hasNextPage endCursor }
  }
}
`,
  },
  {
    query: `# In a tab of several operations, Ctrl-Enter runs
# the one that has the cursor.
mutation Post {
  createPost(input: {
    text: "Out with @demo_2 #trail_running"
    audience: FOLLOWERS
    kind: "run"
    data: { km: 12.5 }
  }) {
    post {
      id
      mentions { user { handle } start end }
      tags { name }
    }
  }
}

# These two need that post's id in Variables.
mutation Edit($ownPostId: ID!) {
  updatePost(
    input: { id: $ownPostId, audience: PUBLIC }
  ) {
    post { text audience }
  }
}

mutation Delete($ownPostId: ID!) {
  deletePost(id: $ownPostId) { deletedId }
}
`,
    variables: needs({ ownPostId: 'an id from Post' }),
  },
  {
    query: `query Threads {
  taggedPosts(tag: "chess", first: 5) {
    edges {
      node {
        id
        text
        thread(first: 5) {
          edges { node { text replyTo { id } } }
        }
      }
    }
  }
}

# These need one of those ids in Variables.
mutation Reply($postId: ID!) {
  createPost(
    input: { text: "Well played", replyToId: $postId }
  ) {
    post { replyTo { replyCount } }
  }
}

mutation React($postId: ID!) {
  react(postId: $postId, kind: "like") {
    post { myReactions reactionCounts { kind count } }
  }
}

mutation Repost($postId: ID!) {
  repost(postId: $postId) { post { repostCount } }
}

mutation Quote($postId: ID!) {
  createPost(
    input: { text: "Worth a look", quoteId: $postId }
  ) {
    post { quoted { text } }
  }
}
`,
    variables: needs({ postId: 'an id from Threads' }),
  },
  {
    query: `query ForYou {
  forYou(first: 10) {
    edges {
      reason
      node { text author { handle } }
    }
  }
}

# A muted word hides posts here and in the other feeds.
mutation MuteWord {
  muteWord(text: "sourdough") { mutedWords { text until } }
}

mutation UnmuteWord {
  unmuteWord(text: "sourdough") { mutedWords { text } }
}
`,
  },
  {
    query: `# To fill it, run Post as demo_1, and this as demo_2.
query Inbox {
  unreadInboxCount
  inbox(first: 10) {
    headCursor
    edges {
      node {
        type
        isUnread
        actors { handle }
        post { text }
      }
    }
  }
}

mutation MarkRead($headCursor: String!) {
  markInboxRead(upTo: $headCursor) { unreadInboxCount }
}
`,
    variables: needs({ headCursor: 'the headCursor from Inbox' }),
  },
  {
    query: `query People {
  me { handle followerCount followingCount }
  suggestions(first: 3) {
    edges { mutualCount node { id handle } }
  }
  findUsers(text: "otter", first: 3) {
    edges { node { id handle displayName } }
  }
}

mutation Follow($userId: ID!) {
  follow(userId: $userId) {
    user { handle relationship { following requested } }
  }
}
`,
    variables: needs({ userId: 'an id from People' }),
  },
  {
    query: `mutation Lists {
  createUserList(name: "Favourites") { list { id name } }
}

mutation AddMember($listId: ID!, $userId: ID!) {
  addToUserList(id: $listId, userId: $userId) {
    list {
      members { edges { node { handle } } }
      feed(first: 5) { edges { node { text } } }
    }
  }
}
`,
    variables: needs({ listId: 'the id from Lists', userId: 'an id from People' }),
  },
  {
    query: `# Start one of these. Then open this page in a second
# browser tab, and post there as another account.
subscription Live {
  postAdded {
    node { text author { handle } }
  }
}

subscription LiveInbox {
  inboxItemAdded {
    node { type actors { handle } }
  }
}
`,
  },
  {
    query: `# These need a staff caller; see the top bar.
query Staff {
  backlog { lanes { name events lagSeconds } }
  recentPosts(first: 3) {
    edges { node { id text audience } }
  }
  recentChangeEvents(first: 5) {
    edges { node { type userSubject occurredAt } }
  }
}

query Explain($userId: ID!, $postId: ID!) {
  explainFeed(userId: $userId, postId: $postId) {
    shown
    message
  }
}
`,
    variables: needs({ userId: 'an id from People', postId: 'an id from Staff' }),
  },
];
