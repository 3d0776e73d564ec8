// What a page of the home feed asks of Postgres: a fact about the reader, and the posts with their authors and the
// reader's own row about each. That is one statement. Citus cannot join rows of different shards, so it has `sharded.ts`.
import { together, type Context, type Platform, type Statement } from '@fanline/platform';
import {
  candidatesOfTags,
  filterValues,
  forEachFilter,
  knowMutedWords,
  mutedKeysSql,
  narrowSql,
  newestTagsSql,
  rangeValues,
} from '@fanline/posts';
import type { Candidate, MutedKeys, Narrowing } from '@fanline/posts';
import { FOLLOWING, isPlainFollowSql, plainFollow, unmutedFollowSql } from '@fanline/users';
import { stampSql, type StampParts } from '../timelines/stamp.ts';
import { FEW_PULLED, type FeedQuery, type Stretch } from './query.ts';
import { readAllFollowedOnShards, readWindowOnShards } from './sharded.ts';

// $1 names the pushed authors, and $2 to $6 are the range and the limit, as the posts' own statements have them.
// A statement that reads posts of some kinds has those as $11.
const [READER, SUBJECT, WITH_OWN, NOW] = ['$7', '$8', '$9', '$10'];
const TYPES = ['bigint[]', ...Array<string>(6).fill('bigint'), 'text', 'boolean', 'timestamptz'];

const valuesOf = ({ readerId, subject, withOwn }: FeedQuery, stretch: Stretch, pushed: bigint[] = []) =>
  [pushed, ...rangeValues(stretch), readerId, subject, withOwn, new Date()] as const;

type Reader = { mutedKeys: MutedKeys };

/** One row with a Reader and these columns, or none if the account is gone. Postgres needs the type of an unused parameter too. */
const forReader = (
  columns: string,
): string => `SELECT ${columns}, ${mutedKeysSql(READER, NOW)} AS "mutedKeys" FROM timeline_epoch CROSS JOIN users AS reader
  WHERE reader.id = ${READER} AND reader.subject = ${SUBJECT} AND NOT reader.deleted
    AND ${TYPES.map((type, index) => `$${index + 1}::${type} IS NOT NULL`).join(' AND ')}`;

const FOLLOW_COUNT = `coalesce((SELECT following FROM following_counts WHERE user_id = ${READER}), 0) AS following`;

// The reader's rows about the pushed authors and the pulled ones. OFFSET 0 keeps the planner on one probe for each author,
// and the ORDER BY keeps it on the primary key of `pull_authors`.
const PUSHED_AND_PULLED = `SELECT relationships.* FROM
    (SELECT array(SELECT author_id FROM pull_authors WHERE post_id >= $4 LIMIT ${FEW_PULLED + 1}) AS ids OFFSET 0) AS active,
    LATERAL (SELECT * FROM relationships WHERE user_id = ${READER} AND other_id = ANY($1::bigint[] ||
      CASE WHEN cardinality(active.ids) <= ${FEW_PULLED} THEN active.ids
      ELSE array(SELECT other_id FROM relationships WHERE user_id = ${READER} AND state = ${FOLLOWING}
        AND (SELECT post_id FROM pull_authors WHERE author_id BETWEEN other_id AND other_id ORDER BY author_id LIMIT 1) >= $4) END) OFFSET 0) AS relationships
  WHERE ${unmutedFollowSql(NOW)}`;

// In both of these lists of authors, the reader comes with an empty relationship.
const WINDOW_AUTHORS = `SELECT other_id AS author_id, * FROM (${PUSHED_AND_PULLED}) AS followed
  UNION ALL SELECT ${READER}, (NULL::relationships).* WHERE ${WITH_OWN}`;

// The ids come from an index alone. A mute is in the row, which is read only for the authors whose posts are newest.
const newestAuthors = (narrowing: Narrowing): string =>
  narrowSql(
    `SELECT other_id AS author_id FROM relationships WHERE user_id = ${READER} AND state = ${FOLLOWING}
    UNION ALL SELECT ${READER} WHERE ${WITH_OWN}`,
    `SELECT * FROM relationships WHERE user_id = ${READER} AND other_id = post.author_id AND ${unmutedFollowSql(NOW)}
    UNION ALL SELECT (NULL::relationships).* WHERE post.author_id = ${READER}`,
    narrowing,
  );

type Tagged = { tagged: [tag: string, isPlainFollow: string][] };

const taggedOf = (narrowing: Narrowing, authors: string, oldestId?: string): string =>
  `${newestTagsSql(narrowing, authors, `(${isPlainFollowSql('given')})::text`, oldestId)} AS tagged`;

/** A relationship that is more than a plain follow is left for the pipeline to load. */
const candidatesIn = (
  platform: Platform,
  { readerId }: FeedQuery,
  { tagged }: Tagged,
): Promise<Candidate[]> =>
  candidatesOfTags(platform, tagged, (index, authorId) =>
    tagged[index]?.[1] === 'true' ? plainFollow(readerId, authorId) : undefined,
  );

/** The rules are spared a read of the reader's muted words. */
function readerIn<Row extends Reader>(
  context: Context,
  { readerId }: FeedQuery,
  [row]: Row[],
): Row | undefined {
  if (row) knowMutedWords(context, readerId, row.mutedKeys);
  return row;
}

const readWindow = forEachFilter(TYPES, (narrowing, types) =>
  together<Reader & StampParts & Tagged>(
    {
      name: `read-feed-window-${narrowing.name}`,
      text: forReader(`${stampSql(READER)}, ${taggedOf(narrowing, WINDOW_AUTHORS)}`),
    },
    types,
  ),
);

/** The newest posts of the pushed authors, the pulled ones and the reader. Null if the account is gone. */
export async function readWindowPosts(
  context: Context,
  query: FeedQuery,
  stretch: Stretch,
  pushed: bigint[],
): Promise<{ stamp: StampParts; candidates: Candidate[] } | null> {
  const { platform } = context;
  const { db } = platform;
  const { filter } = query;
  if (!db.isPlain) return readWindowOnShards(context, query, stretch, pushed);
  const values = [...valuesOf(query, stretch, pushed), ...filterValues(filter)];
  const row = readerIn(context, query, await readWindow(filter)(db, ...values));
  return row ? { stamp: row, candidates: await candidatesIn(platform, query, row) } : null;
}

const readAllFollowed = forEachFilter(
  TYPES,
  (narrowing): Statement<Reader & { following: number } & Tagged> => ({
    name: `read-all-followed-${narrowing.name}`,
    text: forReader(`${FOLLOW_COUNT}, ${taggedOf(narrowing, newestAuthors(narrowing), 'given.oldest_id')}`),
  }),
);

/** The newest posts of all whom the reader follows, at one index probe for each of those. Null if the account is gone. */
export async function readAllFollowedPosts(
  context: Context,
  query: FeedQuery,
  stretch: Stretch,
): Promise<{ following: number; candidates: Candidate[] } | null> {
  const { platform } = context;
  const { db } = platform;
  if (!db.isPlain) return readAllFollowedOnShards(context, query, stretch);
  const values = [...valuesOf(query, stretch), ...filterValues(query.filter)];
  const row = readerIn(context, query, await db.query(readAllFollowed(query.filter), ...values));
  return row ? { following: row.following, candidates: await candidatesIn(platform, query, row) } : null;
}
