import { GraphQLError } from 'graphql';
import { existingAmong, type Ask } from './fanline.ts';
import { removeVotes, votes } from './votes.ts';

export interface Context {
  ask: Ask;
  /** The caller's account, which is asked for once however many polls a page has. */
  me?: Promise<{ me: { id: string } | null }>;
}

interface Post {
  id: string;
  kind: string;
  data: { options?: unknown } | null;
}

interface Poll {
  id: string;
  labels: string[];
}

/** A post's author writes its data, so its shape must be checked. */
function pollIn({ id, kind, data }: Post): Poll | null {
  const options: unknown[] = kind === 'poll' && Array.isArray(data?.options) ? data.options : [];
  const labels = [...new Set(options.filter((option) => typeof option === 'string'))];
  return labels.length >= 2 && labels.length <= 10 ? { id, labels } : null;
}

const refuse = (code: string, message: string): GraphQLError =>
  new GraphQLError(message, { extensions: { code } });

const BEFORE_A_VOTE =
  'query ($postId: ID!) { me { id isSuspended } post(id: $postId) { id kind data author { id } } }';

/** The gateway hides what this subgraph returns, but only the subgraph can refuse a write. */
async function vote({ ask }: Context, postId: string, label: string): Promise<Post> {
  type Answer = {
    me: { id: string; isSuspended: boolean } | null;
    post: (Post & { author: { id: string } }) | null;
  };
  const { me, post } = await ask<Answer>(BEFORE_A_VOTE, { postId });
  if (!me || me.isSuspended) throw refuse('FORBIDDEN', 'Only an account in good standing can vote');
  if (!post) throw refuse('NOT_FOUND', 'There is no such post');
  if (!pollIn(post)?.labels.includes(label)) throw refuse('BAD_USER_INPUT', 'The post has no such option');
  removeVotes((earlier) => earlier.postId === post.id && earlier.voterId === me.id);
  votes.unshift({ postId: post.id, authorId: post.author.id, voterId: me.id, label });
  return post;
}

async function ownVotes(context: Context): Promise<typeof votes> {
  const { me } = await (context.me ??= context.ask('{ me { id } }'));
  return votes.filter(({ voterId }) => voterId === me?.id);
}

/** The gateway would turn each hidden post to null. Checking them first gives a list with no holes. */
async function myPolls(context: Context): Promise<{ id: string }[]> {
  const ids = (await ownVotes(context)).slice(0, 100).map(({ postId }) => postId);
  return [...(await existingAmong(context.ask, ids))].map((id) => ({ id }));
}

export const resolvers = {
  Query: {
    myPolls: (_root: unknown, _args: unknown, context: Context): Promise<{ id: string }[]> =>
      myPolls(context),
  },
  Post: { poll: pollIn },
  Poll: {
    options({ id, labels }: Poll): { label: string; votes: number }[] {
      const chosen = votes.filter(({ postId }) => postId === id);
      return labels.map((label) => ({
        label,
        votes: chosen.filter((other) => other.label === label).length,
      }));
    },
    async myVote({ id }: Poll, _args: unknown, context: Context): Promise<string | undefined> {
      return (await ownVotes(context)).find(({ postId }) => postId === id)?.label;
    },
  },
  Mutation: {
    vote: (_root: unknown, args: { postId: string; label: string }, context: Context): Promise<Post> =>
      vote(context, args.postId, args.label),
  },
};
