import type { Config } from '@fanline/platform';
import type { DemoAsk } from './ask.ts';
import { SIGN_INS } from './community.ts';
import { ANSWERS } from './words.ts';

const OWN_POSTS = '{ me { posts { edges { node { id audience } } } } }';
const REACT = 'mutation ($id: ID!, $kind: String) { react(postId: $id, kind: $kind) { post { id } } }';
const REPLY =
  'mutation ($id: ID!, $text: String!) { createPost(input: { replyToId: $id, text: $text }) { post { id } } }';

type OwnPosts = { me: { posts: { edges: { node: { id: string; audience: string } }[] } } | null };

/** An import makes no inbox items, so the first three sign-ins, who follow all six, react and reply through the API. */
export async function fillDemoInboxes(config: Config, ask: DemoAsk): Promise<void> {
  await Promise.all(
    SIGN_INS.map(async (owner) => {
      const posts = (await ask<OwnPosts>(owner, OWN_POSTS))?.me?.posts.edges;
      const id = posts?.find(({ node }) => node.audience === 'PUBLIC')?.node.id;
      if (!id) return;
      for (const fan of SIGN_INS.slice(0, 3).filter((it) => it !== owner)) {
        await ask(fan, REACT, { id, kind: config.REACTION_KINDS[0] });
        await ask(fan, REPLY, { id, text: ANSWERS[(owner + fan) % ANSWERS.length] });
      }
    }),
  );
}
