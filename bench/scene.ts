import { keepBusy, send } from './load.ts';
import type { Report } from './report.ts';
import type { Rig } from './rig.ts';
import type { Server, Site } from './site.ts';
import type { Contender } from './turns.ts';

export const SIZES = {
  full: {
    accounts: 10_000,
    seconds: 3,
    followers: 1_000_000,
    sockets: 5000,
    listeners: 2000,
    samples: 300,
    steadySeconds: 10,
    soakSeconds: 1200,
  },
  quick: {
    accounts: 1000,
    seconds: 1,
    followers: 20_000,
    sockets: 300,
    listeners: 200,
    samples: 50,
    steadySeconds: 3,
    soakSeconds: 10,
  },
};

/** One release on its own copy of the base data. */
export interface Side {
  site: Site;
  /** One process with all roles. */
  fanline: Server;
  /** One for each account, by rank. */
  tokens: string[];
}

/** What every part of the benchmark gets: this checkout's side, and the earlier commit's if a checkout of it was given. */
export interface Scene extends Side {
  rig: Rig;
  report: Report;
  size: (typeof SIZES)['full'];
  /** The base data's follows, with no posts. */
  graph: Site;
  /** A copy of the base data that no server uses, to which spaces can be added. */
  spare: Site;
  earlier?: Side;
}

export const sidesOf = (scene: Scene): Side[] => (scene.earlier ? [scene, scene.earlier] : [scene]);

const PAGE =
  'edges { cursor node { id text createdAt author { id handle displayName } } } pageInfo { hasNextPage endCursor }';
/** The plain page: posts and their authors. */
export function feedQuery({ after, alias }: { after?: string; alias?: string } = {}): string {
  const field = `${alias ? `${alias}: ` : ''}feed(first: 20${after ? `, after: "${after}"` : ''})`;
  return JSON.stringify({ query: `{ ${field} { ${PAGE} } }` });
}
export const FEED = feedQuery();
export const CREATE_POST = JSON.stringify({
  query: 'mutation { createPost(input: { text: "A new post" }) { post { id } } }',
});

export const followMutation = (userId: bigint): string =>
  JSON.stringify({
    query: 'mutation ($id: ID!) { follow(userId: $id) { me { id } } }',
    variables: { id: `u${userId}` },
  });

/** Node compiles hot code only after some thousand requests, which a slow contender would not reach in a few seconds. */
export const WARM_UP = 5000;

// A prime stride visits every account, and never neighbours in a row.
export const pick = <Item>(items: Item[], turn: number): Item => items[(turn * 7919) % items.length] as Item;

export const asking = (
  { port, pids }: Omit<Server, 'stop'>,
  tokens: string[],
  body: string = FEED,
): Contender => ({
  pids,
  operation: (turn) => send(port, pick(tokens, turn), body),
});

/** Every reader reads once, so that timelines and token caches are as they are for returning readers. */
export const warm = (server: Omit<Server, 'stop'>, tokens: string[], body?: string): Promise<number> =>
  keepBusy(asking(server, tokens, body).operation, (turn) => turn < tokens.length);

/** Sends requests until Node has compiled the code that answers them. */
export async function warmUp(contenders: Contender[], requests = WARM_UP): Promise<void> {
  for (const { operation, atOnce } of contenders)
    await keepBusy(operation, (turn) => turn < requests, atOnce);
}
