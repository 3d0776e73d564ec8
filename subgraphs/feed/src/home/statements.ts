// What a page of the home feed asks of Postgres: a fact about the reader, and the posts with their authors and the
// reader's own row about each. That is one statement. Citus cannot join rows of different shards, so it has `sharded.ts`.
import { defineRead, type Context, type Read } from '@fanline/platform';
import {
  candidatesOfVersions,
  forEachFilter,
  knowMutedWords,
  MUTED_KEYS_SQL,
  narrowSql,
  newestVersionsSql,
  ONLY_SHOWN_AUTHORS,
  WANTED_TYPES,
  wantedValues,
} from '@fanline/posts';
import type { Candidate, MutedKeys, Versions, Wanted } from '@fanline/posts';
import { FOLLOWING, isPlainFollowSql, noAccount, plainFollow, UNMUTED_FOLLOW_SQL } from '@fanline/users';
import { stampSql, type StampParts } from '../timelines/stamp.ts';
import { FEW_PULLED, type HomeRead } from './reader.ts';
import { readAllFollowedOnShards, readWindowOnShards } from './sharded.ts';

const types = {
  readerId: 'bigint',
  keptId: 'bigint',
  subject: 'text',
  withOwn: 'boolean',
  now: 'timestamptz',
  pushed: 'bigint[]',
  ...WANTED_TYPES,
};

type Page = Versions & { mutedKeys: MutedKeys };

/** One row with the reader's muted words and these columns, or none if the account is gone. */
const forReader = (columns: string): string =>
  `SELECT ${columns}, ${MUTED_KEYS_SQL} AS "mutedKeys" FROM timeline_epoch CROSS JOIN users AS reader
    WHERE reader.id = :readerId AND reader.subject = :subject AND NOT reader.deleted`;

const IS_PLAIN_FOLLOW = `(${isPlainFollowSql('given')})::text`;

// The reader's rows about the pushed authors and the pulled ones, and an empty row for the reader. OFFSET 0 keeps the planner on
// one probe for each author, and the ORDER BY keeps it on the primary key of `pull_authors`.
const WINDOW_AUTHORS = `SELECT other_id AS author_id, relationships.* FROM
    (SELECT array(SELECT author_id FROM pull_authors WHERE post_id >= :oldestId LIMIT ${FEW_PULLED + 1}) AS ids OFFSET 0) AS active,
    LATERAL (SELECT * FROM relationships WHERE user_id = :readerId AND other_id = ANY(:pushed ||
      CASE WHEN cardinality(active.ids) <= ${FEW_PULLED} THEN active.ids
      ELSE array(SELECT other_id FROM relationships WHERE user_id = :readerId AND state = ${FOLLOWING}
        AND (SELECT post_id FROM pull_authors WHERE author_id BETWEEN other_id AND other_id ORDER BY author_id LIMIT 1) >= :oldestId) END) OFFSET 0) AS relationships
  WHERE ${UNMUTED_FOLLOW_SQL}
  UNION ALL SELECT :readerId, (NULL::relationships).* WHERE :withOwn`;

const readWindow = forEachFilter((narrowing) =>
  defineRead<Page & StampParts>({
    name: `read-feed-window-${narrowing.name}`,
    types,
    text: forReader(
      `${stampSql(':readerId')}, ${newestVersionsSql(narrowing, WINDOW_AUTHORS, { beside: IS_PLAIN_FOLLOW })}`,
    ),
  }),
);

// The ids come from an index alone. A mute is in the row, which is read only for the authors whose posts are newest.
const ALL_AUTHORS = `SELECT other_id AS author_id FROM relationships WHERE user_id = :readerId AND state = ${FOLLOWING}
  UNION ALL SELECT :readerId WHERE :withOwn`;
const ONLY_UNMUTED = `, LATERAL (SELECT * FROM relationships WHERE user_id = :readerId AND other_id = post.author_id AND ${UNMUTED_FOLLOW_SQL}
  UNION ALL SELECT (NULL::relationships).* WHERE post.author_id = :readerId OFFSET 0) AS about ${ONLY_SHOWN_AUTHORS}`;

const readAllFollowed = forEachFilter((narrowing) =>
  defineRead<Page & { following: number }>({
    name: `read-all-followed-${narrowing.name}`,
    types,
    text: forReader(`coalesce((SELECT following FROM following_counts WHERE user_id = :readerId), 0) AS following,
      ${newestVersionsSql(narrowing, narrowSql(narrowing, ALL_AUTHORS, ONLY_UNMUTED), { beside: IS_PLAIN_FOLLOW, isNarrowed: true })}`),
    mostCalls: 1,
  }),
);

async function readPage<Row extends Page>(
  context: Context,
  statement: Read<Row>,
  { readerId, subject, withOwn }: HomeRead,
  wanted: Wanted,
  pushed: bigint[] = [],
): Promise<[Row, Candidate[]]> {
  const { platform } = context;
  const own = { readerId, keptId: readerId, subject, withOwn, now: new Date(), pushed };
  const [row] = await statement(platform.db, wantedValues(wanted, own));
  if (!row) throw noAccount();
  knowMutedWords(context, readerId, row.mutedKeys);
  // A relationship that is more than a plain follow is left for hydration to load.
  const candidates = await candidatesOfVersions(platform, row.versions, (isPlainFollow, authorId) =>
    isPlainFollow === 'true' ? plainFollow(readerId, authorId) : undefined,
  );
  return [row, candidates];
}

/** The newest posts of the pushed authors, the pulled ones and the reader. */
export async function readWindowPosts(
  context: Context,
  read: HomeRead,
  wanted: Wanted,
  pushed: bigint[],
): Promise<{ stamp: StampParts; candidates: Candidate[] }> {
  if (!context.platform.db.isPlain) return readWindowOnShards(context, read, wanted, pushed);
  const [stamp, candidates] = await readPage(context, readWindow(wanted.filter), read, wanted, pushed);
  return { stamp, candidates };
}

/** The newest posts of all whom the reader follows, at one index probe for each of those. */
export async function readAllFollowedPosts(
  context: Context,
  read: HomeRead,
  wanted: Wanted,
): Promise<{ following: number; candidates: Candidate[] }> {
  if (!context.platform.db.isPlain) return readAllFollowedOnShards(context, read, wanted);
  const [{ following }, candidates] = await readPage(context, readAllFollowed(wanted.filter), read, wanted);
  return { following, candidates };
}
