import { GraphQLError } from 'graphql';
import type { Ask } from './fanline.ts';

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

// By post and then by account, in memory. A real service has a table with that key.
const votes = new Map<string, Map<string, string>>();

/** A post's author writes its data, so its shape must be checked. */
function pollIn({ id, kind, data }: Post): Poll | null {
  const options: unknown[] = kind === 'poll' && Array.isArray(data?.options) ? data.options : [];
  const labels = [...new Set(options.filter((option) => typeof option === 'string'))];
  return labels.length >= 2 && labels.length <= 10 ? { id, labels } : null;
}

const refuse = (code: string, message: string): GraphQLError =>
  new GraphQLError(message, { extensions: { code } });

const BEFORE_A_VOTE = 'query ($postId: ID!) { me { id isSuspended } post(id: $postId) { id kind data } }';

/** The gateway hides what this subgraph returns, but only the subgraph can refuse a write. */
async function vote({ ask }: Context, postId: string, label: string): Promise<Post> {
  type Answer = { me: { id: string; isSuspended: boolean } | null; post: Post | null };
  const { me, post } = await ask<Answer>(BEFORE_A_VOTE, { postId });
  if (!me || me.isSuspended) throw refuse('FORBIDDEN', 'Only an account in good standing can vote');
  if (!post) throw refuse('NOT_FOUND', 'There is no such post');
  if (!pollIn(post)?.labels.includes(label)) throw refuse('BAD_USER_INPUT', 'The post has no such option');
  votes.set(post.id, (votes.get(post.id) ?? new Map<string, string>()).set(me.id, label));
  return post;
}

export const resolvers = {
  Post: { poll: pollIn },
  Poll: {
    options({ id, labels }: Poll): { label: string; votes: number }[] {
      const chosen = [...(votes.get(id)?.values() ?? [])];
      return labels.map((label) => ({ label, votes: chosen.filter((other) => other === label).length }));
    },
    async myVote({ id }: Poll, _args: unknown, context: Context): Promise<string | undefined> {
      const { me } = await (context.me ??= context.ask('{ me { id } }'));
      return me ? votes.get(id)?.get(me.id) : undefined;
    },
  },
  Mutation: {
    vote: (_root: unknown, args: { postId: string; label: string }, context: Context): Promise<Post> =>
      vote(context, args.postId, args.label),
  },
};
