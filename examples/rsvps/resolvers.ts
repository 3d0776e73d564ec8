import DataLoader from 'dataloader';
import { GraphQLError } from 'graphql';
import { existingAmong, type Ask } from './fanline.ts';
import { readGoingTo, readRsvps, saveAnswer, type Rsvps } from './store.ts';

export interface Context {
  ask: Ask;
  /** A whole page of invitations takes one call to Fanline and one statement. */
  rsvps: DataLoader<string, Rsvps>;
}

interface Post {
  id: string;
  kind: string;
}

const callerId = async (ask: Ask): Promise<string | null> =>
  (await ask<{ me: { id: string } | null }>('{ me { id } }')).me?.id ?? null;

export const contextFor = (ask: Ask): Context => ({
  ask,
  rsvps: new DataLoader(async (postIds) => readRsvps(postIds, await callerId(ask)), { cache: false }),
});

const isInvitation = ({ kind }: Post): boolean => kind === 'invitation';

const refuse = (code: string, message: string): GraphQLError =>
  new GraphQLError(message, { extensions: { code } });

const BEFORE_AN_ANSWER =
  'query ($postId: ID!) { me { id isSuspended } post(id: $postId) { id kind author { id } } }';

/** The gateway hides what this subgraph returns, but only the subgraph can refuse a write. */
async function rsvp(
  _root: unknown,
  args: { postId: string; answer: string },
  { ask }: Context,
): Promise<Post> {
  const { me, post } = await ask<{
    me: { id: string; isSuspended: boolean } | null;
    post: (Post & { author: { id: string } }) | null;
  }>(BEFORE_AN_ANSWER, { postId: args.postId });
  if (!me || me.isSuspended) throw refuse('FORBIDDEN', 'Only an account in good standing can answer');
  if (!post) throw refuse('NOT_FOUND', 'There is no such post');
  if (!isInvitation(post)) throw refuse('BAD_USER_INPUT', 'The post is no invitation');
  await saveAnswer(post.id, me.id, post.author.id, args.answer);
  return post;
}

/** The gateway would turn each hidden post to null. Checking them first gives a list with no holes. */
async function goingTo(_root: unknown, _args: unknown, { ask }: Context): Promise<{ id: string }[]> {
  const visible = await existingAmong(ask, await readGoingTo(await callerId(ask)));
  return [...visible].map((id) => ({ id }));
}

export const resolvers = {
  Query: { goingTo },
  Mutation: { rsvp },
  Post: {
    rsvps: (post: Post, _args: unknown, { rsvps }: Context): Promise<Rsvps> | null =>
      isInvitation(post) ? rsvps.load(post.id) : null,
  },
};
