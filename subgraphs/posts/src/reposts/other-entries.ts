// Finds the reposts of one post that may be in one feed. It only narrows; the feed's rules decide about each.
import {
  countIn,
  defineLoader,
  defineRead,
  keptInMemory,
  loadCounts,
  perRequestByKey,
  sizedRead,
} from '@fanline/platform';
import type { Context, Database } from '@fanline/platform';
import { keyInText, keyText, newestFirst, type PostKey } from '../hydration/key.ts';
import { MARKED, MARKS, REPOST, REPOSTS_TOPIC } from '../marks/association.ts';

/** Most posts have fewer reposts than this. */
const FIRST = 50;

/** The accounts whose reposts a feed can have. */
export interface Circle {
  /** Differs between any two circles of one request. */
  name: string;
  roughSize(context: Context): Promise<number>;
  ids(context: Context): Promise<bigint[]>;
  /** The entries whose authors are in the circle. */
  among(context: Context, entries: PostKey[]): Promise<PostKey[]>;
}

const OF_POST = `author_id = :authorId AND post_id = :id AND kind = '${REPOST}' AND state = ${MARKED}`;
const types = { authorId: 'bigint', id: 'bigint', members: 'bigint[]' };

const readFirstReposters = defineRead<{ userId: bigint; since: Date }>({
  name: 'read-first-reposters',
  types,
  text: `SELECT user_id AS "userId", since FROM markers WHERE ${OF_POST} ORDER BY since, user_id LIMIT ${FIRST}`,
  ofEach: true,
  mostCalls: 100,
  isShort: true,
});

const readAllReposters = defineRead<{ ids: string | null }>({
  name: 'read-reposter-ids',
  types,
  text: `SELECT string_agg(user_id::text, ',') AS ids FROM markers WHERE ${OF_POST}`,
  mostCalls: 1,
});

const ENTRY = 'entry_id AS id, user_id AS "authorId"';

const readEntries = defineRead<PostKey>({
  name: 'read-reposts-among',
  types: { members: 'bigint[]', authorId: 'bigint', id: 'bigint' },
  text: `SELECT mark.* FROM unnest(:members) AS member (member_id),
    LATERAL (SELECT ${ENTRY} FROM marks WHERE user_id = member_id AND ${OF_POST} LIMIT 1) AS mark`,
  sharded: `SELECT ${ENTRY} FROM marks WHERE user_id = ANY(:members) AND ${OF_POST}`,
  ofEach: true,
});

/** The places of these accounts' reposts, from the forward table, oldest first. */
export const entriesBy = async (
  db: Database,
  members: bigint[],
  { authorId, id }: PostKey,
): Promise<PostKey[]> =>
  members.length === 0 ? [] : newestFirst(await readEntries(db, { authorId, id, members })).toReversed();

export interface FirstReposts {
  post: string;
  /** Oldest first. */
  entries: PostKey[];
  /** Every repost from before this time is among them. */
  wholeUntilMs: number;
}

async function readFirstReposts(db: Database, post: string): Promise<FirstReposts> {
  const { authorId, id } = keyInText(post);
  const reposters = await readFirstReposters(db, { authorId, id });
  const members = reposters.map(({ userId }) => userId);
  const wholeUntilMs = reposters[FIRST - 1]?.since.getTime() ?? Infinity;
  return { post, entries: await entriesBy(db, members, { authorId, id }), wholeUntilMs };
}

/** By the post's `keyText`. */
export const loadFirstReposts = keptInMemory(
  REPOSTS_TOPIC,
  defineLoader<string, FirstReposts>({
    fetch: (db, posts) => Promise.all(posts.map((post) => readFirstReposts(db, post))),
    keyOf: ({ post }) => post,
  }),
);

const membersOnce = perRequestByKey<string, Promise<bigint[]>>();
const allOnce = perRequestByKey<string, Promise<PostKey[]>>();

/** All the circle's reposts of a post, oldest first. It reads from the smaller side: the post's reposts, or the circle. */
export const entriesIn = (context: Context, circle: Circle, post: PostKey): Promise<PostKey[]> =>
  allOnce(context, `${keyText(post)} ${circle.name}`, async () => {
    const { db } = context.platform;
    const [[counts], size] = await Promise.all([
      loadCounts(MARKS, context, [keyText(post)]),
      circle.roughSize(context),
    ]);
    const reposts = countIn(counts, REPOST);
    const read = async (): Promise<PostKey[]> => {
      const members = await membersOnce(context, circle.name, () => circle.ids(context));
      if (reposts >= size) return entriesBy(db, members, post);
      const [row] = await readAllReposters(db, { authorId: post.authorId, id: post.id });
      const reposters = new Set(row?.ids?.split(',').map(BigInt));
      return entriesBy(
        db,
        members.filter((member) => reposters.has(member)),
        post,
      );
    };
    const probes = Math.min(reposts, size);
    // The rule must answer, so it reads even past the budget. The feed's source then takes no further batch.
    context.budget.spendProbes('feeds', probes);
    return sizedRead(context, probes, read);
  });
