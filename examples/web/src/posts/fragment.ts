import { gql } from '@apollo/client';
import type { Audience, Connection, Fragment } from 'fanline/react';
import { PERSON, type Person } from '../people/fragment.ts';

/** As much of a post as a quote of it shows. */
export interface PostContent {
  id: string;
  author: Person;
  createdAt: string;
  text: string;
  mentions: { start: number; end: number; user: { handle: string } | null }[];
  tags: { start: number; end: number; name: string }[];
}

export const POST_CONTENT: Fragment<PostContent> = gql`
  fragment PostContent on Post {
    id
    author {
      ...Person
    }
    createdAt
    text
    mentions {
      start
      end
      user {
        id
        handle
      }
    }
    tags {
      start
      end
      name
    }
  }
  ${PERSON}
`;

export interface Post extends PostContent {
  kind: string;
  data: Record<string, unknown> | null;
  media: { mediaId: string; url: string | null }[];
  audience: Audience | 'SPACE';
  spaces: { id: string; name: string }[];
  editedAt: string | null;
  isReply: boolean;
  replyTo: { author: { handle: string } } | null;
  isQuote: boolean;
  quoted: PostContent | null;
  replyCount: number;
  repostCount: number;
  repostedByMe: boolean;
  reactionCounts: { kind: string; count: number }[];
  myReactions: string[];
}

export const POST: Fragment<Post> = gql`
  fragment Post on Post {
    ...PostContent
    kind
    data
    media {
      mediaId
      url
    }
    audience
    spaces {
      id
      name
    }
    editedAt
    isReply
    replyTo {
      id
      author {
        id
        handle
      }
    }
    isQuote
    quoted {
      ...PostContent
    }
    replyCount
    repostCount
    repostedByMe
    reactionCounts {
      kind
      count
    }
    myReactions
  }
  ${POST_CONTENT}
`;

export interface Entry<Node = Post> {
  cursor: string;
  repostedBy?: { id: string; displayName: string } | null;
  node: Node;
}

export type PostPage = Connection<Entry<Post | null>> | null;

export const POST_PAGE = gql`
  fragment PostPage on PostConnection {
    edges {
      cursor
      repostedBy {
        id
        displayName
      }
      node {
        ...Post
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
  ${POST}
`;
