// Finds the reposts of one post that may be in one feed. It only narrows; the feed's rules decide about each.
import {
  FREE_PROBES,
  longRead,
  ofOneAccount,
  perRequestByKey,
  together,
  type Context,
  type Statement,
} from '@fanline/platform';
import { MARKED, REPOST } from '../marks/association.ts';
import { countMarks, loadMarks } from '../marks/read.ts';
import { isNewer, keyText, type PostKey } from '../pipeline/key.ts';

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

const OF_POST = `author_id = $1 AND post_id = $2 AND kind = '${REPOST}' AND state = ${MARKED}`;

const readFew = together<Reposter>(
  ofOneAccount(
    'read-few-reposters',
    `SELECT user_id AS "userId", since FROM markers WHERE ${OF_POST} ORDER BY since DESC LIMIT ${FEW + 1}`,
  ),
  ['bigint', 'bigint'],
  { mostCalls: 100, isShort: true },
);

const readAll: Statement<{ ids: string | null }> = {
  name: 'read-reposter-ids',
  text: `SELECT string_agg(user_id::text, ',') AS ids FROM markers WHERE ${OF_POST}`,
};

const ENTRY = 'entry_id AS id, user_id AS "authorId"';

const readEntries = together<PostKey>(
  {
    name: 'read-reposts-among',
    text: `SELECT mark.* FROM unnest($3::bigint[]) AS member (member_id),
      LATERAL (SELECT ${ENTRY} FROM marks WHERE user_id = member_id AND ${OF_POST} LIMIT 1) AS mark`,
    sharded: `SELECT ${ENTRY} FROM marks WHERE user_id = ANY($3::bigint[]) AND ${OF_POST}`,
  },
  ['bigint', 'bigint', 'bigint[]'],
);

const newestFirst = (keys: PostKey[]): PostKey[] => keys.toSorted((a, b) => (isNewer(a, b) ? -1 : 1));

const membersOnce = perRequestByKey<string, Promise<bigint[]>>();

/** It reads from the smaller side: the post's reposts, or the circle. */
async function readAmongMany(context: Context, post: PostKey, circle: Circle): Promise<PostKey[]> {
  const { db } = context.platform;
  const [[reposts = 0], size] = await Promise.all([
    countMarks(context, post, [REPOST]),
    circle.roughSize(context),
  ]);
  const read = async (): Promise<PostKey[]> => {
    let members = await membersOnce(context, circle.name, () => circle.ids(context));
    if (reposts < size) {
      const reposters = new Set(
        (await db.query(readAll, post.authorId, post.id))[0]?.ids?.split(',').map(BigInt),
      );
      members = members.filter((id) => reposters.has(id));
    }
    return newestFirst(await readEntries(db, post.authorId, post.id, members));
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
  const few = await fewOnce(context, name, () => readFew(context.platform.db, post.authorId, post.id));
  if (few.length > FEW)
    return manyOnce(context, `${name} ${circle.name}`, () => readAmongMany(context, post, circle));
  const entries = few
    .filter(isWanted)
    .map(async ({ userId }) => ((await circle.has(context, userId)) ? entriesBy(context, userId, post) : []));
  return newestFirst((await Promise.all(entries)).flat());
}
