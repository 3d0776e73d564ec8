// The other lists that an app shows, each with the real selection. Each function adds what its list needs to the base data.
import { dropTimelines } from '@fanline/feed';
import { DAY_MS, ID_TIME_SHIFT } from '@fanline/platform';
import { postCursor } from '@fanline/posts';
import { ranks } from './data.ts';
import { keepBusy, send } from './load.ts';
import { ACCOUNT, pageOf, POST, REAL_PAGE } from './real-page.ts';
import { THREAD_LENGTH } from './rich-data.ts';
import { pick, type Side } from './scene.ts';
import type { Contender } from './turns.ts';

const READERS = 200;
const MEMBERS = 500;
const INBOXES = 50;

const FEED_AFTER = `query ($after: String) { feed(first: 20, after: $after) ${pageOf()} }`;
const FOR_YOU = `query ($after: String) { forYou(first: 20, after: $after) ${pageOf(`reason node ${POST}`)} }`;
const PUBLIC_ID = `'p' || id || '_' || author_id AS id`;

/** Each request is by the next of the `readers`, and has the variables of its turn. */
const querying = (
  { fanline }: Side,
  readers: string[],
  query: string,
  variablesOf: (turn: number) => object = () => ({}),
): Contender => ({
  pids: fanline.pids,
  operation: (turn) =>
    send(fanline.port, pick(readers, turn), JSON.stringify({ query, variables: variablesOf(turn) })),
});

const daysAgo = (days: number): string =>
  postCursor({ id: BigInt(Math.round(Date.now() - days * DAY_MS)) << ID_TIME_SHIFT, authorId: 0n });

export async function readingCold({ site, fanline }: Side): Promise<Contender> {
  const ids = await Promise.all(ranks(READERS).map((subject) => site.idOf(subject)));
  const readers = await site.tokens(ranks(READERS));
  const operation = async (turn: number): Promise<string> => {
    await dropTimelines(site.platform, [String(pick(ids, turn))]);
    return send(fanline.port, pick(readers, turn), REAL_PAGE);
  };
  return { pids: fanline.pids, operation };
}

export function readingBelowFloor(side: Side): Contender {
  const after = daysAgo(25);
  return querying(side, side.tokens, FEED_AFTER, () => ({ after }));
}

/** Each page starts at another time of the 20 days that lie between the first pages and those below the floor. */
export const readingUnseen = (side: Side): Contender =>
  querying(side, side.tokens, FEED_AFTER, (turn) => ({ after: daysAgo(4 + 20 * ((turn * Math.SQRT2) % 1)) }));

export async function readingList(side: Side): Promise<Contender> {
  const { site, fanline, tokens } = side;
  const memberOf = (user: string, number: string): number =>
    (Number(user) + 7 * Number(number)) % tokens.length;
  await site.import({
    lists: ranks(READERS).flatMap((user) =>
      ranks(MEMBERS).map((number) => ({ user, list: 'A list', member: memberOf(user, number) })),
    ),
  });
  const readers = tokens.slice(0, READERS);
  const lists: object[] = [];
  for (const token of readers) {
    const answer = await send(fanline.port, token, JSON.stringify({ query: '{ userLists { id } }' }));
    lists.push({ id: /"id":"(\w+)"/.exec(answer)?.[1] });
  }
  const query = `query ($id: ID!) { userList(id: $id) { feed(first: 20) ${pageOf()} } }`;
  return querying(side, readers, query, (turn) => pick(lists, turn));
}

export async function readingThread(side: Side): Promise<Contender> {
  const roots = await side.site
    .sql(`SELECT ${PUBLIC_ID} FROM (SELECT root_id AS id, root_author_id AS author_id
    FROM posts WHERE root_id IS NOT NULL GROUP BY 1, 2 HAVING count(*) = ${THREAD_LENGTH} ORDER BY 1) root`);
  const query = `query ($id: ID!) { post(id: $id) { ... ${POST} thread(first: 20) ${pageOf(`node ${POST}`)} } }`;
  return querying(side, side.tokens, query, (turn) =>
    pick(roots, turn + Math.floor(turn / side.tokens.length)),
  );
}

export async function readingProfile(side: Side): Promise<Contender> {
  const authors = await side.site
    .sql(`SELECT 'u' || author_id AS id FROM posts JOIN users ON users.id = author_id
    WHERE reply_to_id IS NULL GROUP BY author_id, subject HAVING count(*) > 22 ORDER BY subject::int LIMIT ${READERS}`);
  const query = `query ($id: ID!) { user(id: $id) { ... ${ACCOUNT} posts(first: 20, reposts: true) ${pageOf()} } }`;
  return querying(side, side.tokens, query, (turn) =>
    pick(authors, turn + Math.floor(turn / side.tokens.length)),
  );
}

/** An import makes no items, so others reply to 11 posts of each owner through the API, and two react to each. */
export async function readingInbox(side: Side): Promise<Contender> {
  const { site, fanline, tokens } = side;
  const posts = await site.sql<{ subject: string; id: string }>(`WITH own AS (
      SELECT subject, posts.id, author_id, row_number() OVER (PARTITION BY author_id ORDER BY posts.id) AS place
      FROM posts JOIN users ON users.id = author_id WHERE subject::int < ${4 * INBOXES} AND reply_to_id IS NULL AND repost_id IS NULL)
    SELECT subject, ${PUBLIC_ID} FROM own WHERE place <= 11
      AND subject IN (SELECT subject FROM own WHERE place = 11 ORDER BY subject::int LIMIT ${INBOXES}) ORDER BY own.id`);
  const react = 'react(postId: $id)';
  const actions = posts.flatMap(({ id }) =>
    [react, react, 'createPost(input: { text: "A reply", replyToId: $id })'].map((field) =>
      JSON.stringify({ query: `mutation ($id: ID!) { ${field} { post { id } } }`, variables: { id } }),
    ),
  );
  const actors = tokens.slice(4 * INBOXES);
  await keepBusy(
    (turn) => send(fanline.port, pick(actors, turn), String(actions[turn])),
    (turn) => turn < actions.length,
  );
  await site.drain();
  const item = `node { id type updatedAt isUnread actorCount actors ${ACCOUNT} post ${POST} }`;
  const owners = await site.tokens([...new Set(posts.map(({ subject }) => subject))]);
  return querying(side, owners, `{ inbox(first: 20) ${pageOf(item)} }`);
}

export const readingForYou = (side: Side): Contender => ({
  ...querying(side, side.tokens.slice(READERS), FOR_YOU),
  atOnce: 4,
});

export async function scrollingForYou(side: Side): Promise<Contender> {
  const readers = side.tokens.slice(0, READERS);
  const cursors = new Map<string, string | undefined>();
  const { operation } = querying(side, readers, FOR_YOU);
  for (const turn of readers.keys())
    cursors.set(pick(readers, turn), /"endCursor":"([^"]+)"/.exec(String(await operation(turn)))?.[1]);
  return querying(side, readers, FOR_YOU, (turn) => ({ after: cursors.get(pick(readers, turn)) }));
}
