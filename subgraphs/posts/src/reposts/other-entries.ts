// Finds the reposts of one post that may be in one feed. It only narrows; the feed's rules decide about each.
import {
  defineRead,
  FREE_PROBES,
  loadCounts,
  longRead,
  perRequestByKey,
  type Context,
} from '@fanline/platform';
import { keyText, newestFirst, type PostKey } from '../hydration/key.ts';
import { MARKED, MARKS, REPOST, targetOf } from '../marks/association.ts';
import { loadMarks } from '../marks/read.ts';

/** Most posts have fewer reposts than this, and then one short read gives them all. */
const FEW = 50;

/** The accounts besides the reader whose entries a feed can have. */
export interface Circle {
  /** Differs between any two circles of one request. */
  name: string;
  roughSize(context: Context): Promise<number>;
  ids(context: Context): Promise<bigint[]>;
  has(context: Context, userId: bigint): Promise<boolean>;
}

interface Reposter {
  userId: bigint;
  since: Date;
}

const OF_POST = `author_id = :authorId AND post_id = :id AND kind = '${REPOST}' AND state = ${MARKED}`;
const types = { authorId: 'bigint', id: 'bigint', members: 'bigint[]' };

const readFew = defineRead<Reposter>({
  name: 'read-few-reposters',
  types,
  text: `SELECT user_id AS "userId", since FROM markers WHERE ${OF_POST} ORDER BY since DESC LIMIT ${FEW + 1}`,
  ofEach: true,
  mostCalls: 100,
  isShort: true,
});

const readAll = defineRead<{ ids: string | null }>({
  name: 'read-reposter-ids',
  types,
  text: `SELECT string_agg(user_id::text, ',') AS ids FROM markers WHERE ${OF_POST}`,
  mostCalls: 1,
});

const ENTRY = 'entry_id AS id, user_id AS "authorId"';

const readEntries = defineRead<PostKey>({
  name: 'read-reposts-among',
  types,
  text: `SELECT mark.* FROM unnest(:members) AS member (member_id),
    LATERAL (SELECT ${ENTRY} FROM marks WHERE user_id = member_id AND ${OF_POST} LIMIT 1) AS mark`,
  sharded: `SELECT ${ENTRY} FROM marks WHERE user_id = ANY(:members) AND ${OF_POST}`,
});

const membersOnce = perRequestByKey<string, Promise<bigint[]>>();

/** It reads from the smaller side: the post's reposts, or the circle. */
async function readAmongMany(context: Context, post: PostKey, circle: Circle): Promise<PostKey[]> {
  const { db } = context.platform;
  const { authorId, id } = post;
  const [countOf, size] = await Promise.all([
    loadCounts(MARKS, context, [keyText(post)]),
    circle.roughSize(context),
  ]);
  const reposts = countOf(targetOf(post, REPOST));
  const read = async (): Promise<PostKey[]> => {
    let members = await membersOnce(context, circle.name, () => circle.ids(context));
    if (reposts < size) {
      const reposters = new Set((await readAll(db, { authorId, id }))[0]?.ids?.split(',').map(BigInt));
      members = members.filter((member) => reposters.has(member));
    }
    return newestFirst(await readEntries(db, { authorId, id, members }));
  };
  const probes = Math.min(reposts, size);
  // The rule must answer, so it reads even past the budget. The feed's source then takes no further batch.
  context.budget.spendProbes('feeds', probes);
  return probes > FREE_PROBES ? longRead(context, probes, read) : read();
}

/** The place of one account's repost, from the forward table. */
export const entriesBy = async (context: Context, userId: bigint, post: PostKey): Promise<PostKey[]> =>
  (await loadMarks(context, userId, post)).flatMap(({ entryId }) =>
    entryId === null ? [] : { authorId: userId, id: entryId },
  );

const fewOnce = perRequestByKey<string, Promise<Reposter[]>>();
const manyOnce = perRequestByKey<string, Promise<PostKey[]>>();

/** The places of the circle's reposts, newest first. It has at least those for which `isWanted` holds. */
export async function entriesIn(
  context: Context,
  circle: Circle,
  post: PostKey,
  isWanted: (reposter: Reposter) => boolean,
): Promise<PostKey[]> {
  const name = keyText(post);
  const few = await fewOnce(context, name, () =>
    readFew(context.platform.db, { authorId: post.authorId, id: post.id }),
  );
  if (few.length > FEW)
    return manyOnce(context, `${name} ${circle.name}`, () => readAmongMany(context, post, circle));
  const entries = few
    .filter(isWanted)
    .map(async ({ userId }) => ((await circle.has(context, userId)) ? entriesBy(context, userId, post) : []));
  return newestFirst((await Promise.all(entries)).flat());
}
