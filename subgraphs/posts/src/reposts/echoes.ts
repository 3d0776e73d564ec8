// An echo is a repost of a post that has an earlier entry in the same feed, within the day before. The rule keeps no
// state, so paging is stable, and when the earlier entry goes the later one appears.
import { FREE_PROBES, longRead, perRequestByKey, timeOfId, together } from '@fanline/platform';
import type { Context } from '@fanline/platform';
import { MARKED, REPOST } from '../marks/association.ts';
import { loadMarks, loadStoredCount } from '../marks/read.ts';
import { isNewer, keyText, type PostKey } from '../pipeline/key.ts';
import { checkEntries, type Reading } from '../pipeline/read.ts';
import type { Rule } from '../visibility/rules.ts';

const DAY_MS = 86_400_000;

/** The accounts besides the reader whose entries a feed can have. It only narrows; the feed's rules decide. */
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

const readAll = together<Reposter>(
  {
    name: 'read-reposters',
    text: `SELECT user_id AS "userId", since FROM markers WHERE ${OF_POST} ORDER BY since DESC`,
  },
  ['bigint', 'bigint'],
  100,
);

const readAmong = together<Reposter>(
  {
    name: 'read-reposters-among',
    text: `SELECT user_id AS "userId", since FROM unnest($3::bigint[]) AS member (id),
      LATERAL (SELECT user_id, since FROM marks WHERE user_id = member.id AND ${OF_POST} LIMIT 1) AS mark ORDER BY since DESC`,
    sharded: `SELECT user_id AS "userId", since FROM marks WHERE user_id = ANY($3::bigint[]) AND ${OF_POST} ORDER BY since DESC`,
  },
  ['bigint', 'bigint', 'bigint[]'],
);

const readOnce = perRequestByKey<string, Promise<Reposter[]>>();

/** Latest first, and at least those in the circle. It reads from the smaller side: the post's reposts, or the circle. */
async function repostersOf(context: Context, { authorId, id }: PostKey, circle: Circle): Promise<Reposter[]> {
  const { db } = context.platform;
  const post = { authorId, id };
  const [reposts, members] = await Promise.all([
    loadStoredCount(context, post, REPOST),
    circle.roughSize(context),
  ]);
  if (reposts === 0) return [];
  const [name, read] =
    reposts <= members
      ? ['all', () => readAll(db, authorId, id)]
      : [circle.name, async () => readAmong(db, authorId, id, await circle.ids(context))];
  const probes = Math.min(reposts, members);
  return readOnce(context, `${keyText(post)} ${name}`, () =>
    probes > FREE_PROBES ? longRead(context, probes, read) : read(),
  );
}

/** `reading` has the feed's other rules. The nearest candidates are tried first, since one that passes is enough. */
async function hasEarlierEntry(
  context: Context,
  reading: Reading,
  circle: Circle,
  { post, entry }: { post: PostKey; entry: PostKey },
): Promise<boolean> {
  const readerId = reading.viewer.id;
  const toMs = timeOfId(entry.id).getTime();
  const isInDay = (time: Date): boolean => time.getTime() <= toMs && time.getTime() >= toMs - DAY_MS;
  const entriesOf = async (userId: bigint | null): Promise<PostKey[]> =>
    (await loadMarks(context, userId, post)).flatMap(({ entryId }) =>
      userId === null || entryId === null ? [] : { authorId: userId, id: entryId },
    );
  const isAnyShown = async (keys: PostKey[]): Promise<boolean> => {
    const earlier = keys.filter((key) => isNewer(entry, key) && isInDay(timeOfId(key.id)));
    return earlier.length > 0 && (await checkEntries(context, reading, earlier)).some(Boolean);
  };

  // The reader's own repost is read from the authority, so that it counts at once.
  const [own, reposters] = await Promise.all([entriesOf(readerId), repostersOf(context, post, circle)]);
  if (await isAnyShown([post, ...own])) return true;
  const others = reposters.filter(({ userId, since }) => isInDay(since) && userId !== entry.authorId);
  for (let size = 8; others.length > 0; size *= 8) {
    const entries = await Promise.all(
      others
        .splice(0, size)
        .map(async ({ userId }) => ((await circle.has(context, userId)) ? entriesOf(userId) : [])),
    );
    if (await isAnyShown(entries.flat())) return true;
  }
  return false;
}

/** Adds the rule against echoes to a feed's others. */
export function withoutEchoes(reading: Reading, circle: Circle): Reading {
  const noEcho: Rule<boolean> = {
    name: 'no echo',
    load: (context, post, { repost }) =>
      repost &&
      hasEarlierEntry(context, reading, circle, { post, entry: { authorId: repost.by.id, id: repost.id } }),
    allows: (_post, _facts, hasEarlier) => !hasEarlier,
  };
  return { viewer: reading.viewer, rules: [...(reading.rules ?? []), noEcho] };
}
