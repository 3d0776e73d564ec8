// What a page of the home feed asks of Postgres: the reader's stamp, and the posts with their authors and the reader's
// own row about each. That is one statement. Citus cannot join rows of different shards, so there it takes a few.
import { together, type Platform, type Statement } from '@fanline/platform';
import {
  candidatesOfTags,
  narrow,
  narrowSql,
  newestPosts,
  newestPostsSql,
  newestTagsSql,
  rangeValues,
  type Candidate,
  type Range,
} from '@fanline/posts';
import {
  FOLLOWING,
  isPlainFollowSql,
  plainFollow,
  standingSql,
  unmutedFollowedIds,
  unmutedFollowSql,
  type Standing,
} from '@fanline/users';
import { stampSql, type StampParts } from '../timelines/stamp.ts';
import type { FeedQuery } from './query.ts';

const FEW_PULLED = 256;

// $2 to $6 are the range and the limit, as the posts' own statements have them. $1 names the pushed authors.
const [READER, SUBJECT, WITH_OWN, NOW] = ['$7', '$8', '$9', '$10'];
const TYPES = ['bigint[]', ...Array<string>(6).fill('bigint'), 'text', 'boolean', 'timestamptz'];

/** No row if the account is gone. Otherwise `head` comes with each row of `rest`, or alone if that has none. */
const forReader = (head: string, rest: string): string => `SELECT ${head}, rest.*
  FROM timeline_epoch CROSS JOIN users AS reader LEFT JOIN LATERAL (${rest}) AS rest ON true
  WHERE reader.id = ${READER} AND reader.subject = ${SUBJECT} AND NOT reader.deleted`;

// The reader's rows about the pushed authors and the pulled ones. With few pulled authors active, each is looked up among
// the reader's follows; with many, the other way round. OFFSET 0 keeps the planner on one probe for each author.
const PUSHED_AND_PULLED = `SELECT relationships.* FROM
    (SELECT array(SELECT author_id FROM pull_authors WHERE post_id >= $4 LIMIT ${FEW_PULLED + 1}) AS ids OFFSET 0) AS active,
    LATERAL (SELECT * FROM relationships WHERE user_id = ${READER} AND other_id = ANY($1::bigint[] ||
      CASE WHEN cardinality(active.ids) <= ${FEW_PULLED} THEN active.ids
      ELSE array(SELECT author_id FROM relationships JOIN pull_authors ON author_id = other_id
        WHERE user_id = ${READER} AND state = ${FOLLOWING} AND post_id >= $4) END) OFFSET 0) AS relationships
  WHERE ${unmutedFollowSql(NOW)}`;

// The ids come from an index alone. A mute is in the row, which is read only for the authors whose posts are newest.
const ALL_FOLLOWED = narrowSql(
  `SELECT other_id AS author_id FROM relationships WHERE user_id = ${READER} AND state = ${FOLLOWING}
    UNION ALL SELECT ${READER} WHERE ${WITH_OWN}`,
  `SELECT * FROM relationships WHERE user_id = ${READER} AND other_id = post.author_id AND ${unmutedFollowSql(NOW)}
    UNION ALL SELECT (NULL::relationships).* WHERE post.author_id = ${READER}`,
);

/** The authors of these relationships and the reader, who has an empty one. */
const withReader = (
  relationships: string,
): string => `SELECT other_id AS author_id, * FROM (${relationships}) AS followed
  UNION ALL SELECT ${READER}, (NULL::relationships).* WHERE ${WITH_OWN}`;

const readWindowTags = together<StampParts & { tagged: [tag: string, isPlainFollow: string][] }>(
  {
    name: 'read-feed-window',
    text: forReader(
      stampSql(READER),
      newestTagsSql(withReader(PUSHED_AND_PULLED), `(${isPlainFollowSql('given')})::text`),
    ),
  },
  TYPES,
);

/** Citus must know the type of every parameter, also of one that a statement does not use. */
const NAME_EVERY_TYPE = TYPES.map((type, index) => `$${index + 1}::${type} IS NOT NULL`).join(' AND ');

const chooseAuthors: Statement<StampParts & (Standing | { otherId: null })> = {
  name: 'choose-feed-authors',
  text: `${forReader(stampSql(READER), `SELECT ${standingSql('relationships')} FROM (${PUSHED_AND_PULLED}) AS relationships`)} AND ${NAME_EVERY_TYPE}`,
};

const FOLLOW_COUNT = `coalesce((SELECT following FROM following_counts WHERE user_id = ${READER}), 0) AS following`;

const readAllAtOnce: Statement<{ following: number } & (Candidate | { id: null })> = {
  name: 'read-feed-of-all-followed',
  text: `${forReader(FOLLOW_COUNT, newestPostsSql(ALL_FOLLOWED, standingSql('given', 'standing.'), 'given.oldest_id'))} AND ${NAME_EVERY_TYPE}`,
};

const readFollowCount: Statement<{ following: number }> = {
  name: 'read-feed-reader',
  text: `${forReader(FOLLOW_COUNT, 'SELECT 1')} AND ${NAME_EVERY_TYPE}`,
};

export interface Stretch {
  range: Range;
  limit: number;
}

const valuesOf = ({ readerId, subject, withOwn }: FeedQuery, stretch: Stretch, pushed: bigint[] = []) =>
  [pushed, ...rangeValues(stretch), readerId, subject, withOwn, new Date()] as const;

/** The newest posts of the pushed authors, the pulled ones and the reader. Null if the account is gone. */
export async function readWindowPosts(
  platform: Platform,
  query: FeedQuery,
  stretch: Stretch,
  pushed: bigint[],
): Promise<{ stamp: StampParts; candidates: Candidate[] } | null> {
  const { db } = platform;
  const values = valuesOf(query, stretch, pushed);
  if (db.isPlain) {
    const [row] = await readWindowTags(db, ...values);
    if (!row) return null;
    const standingOf = (index: number, authorId: bigint): Standing | undefined =>
      row.tagged[index]?.[1] === 'true' ? plainFollow(query.readerId, authorId) : undefined;
    return { stamp: row, candidates: await candidatesOfTags(platform, row.tagged, standingOf) };
  }
  const chosen = await db.query(chooseAuthors, ...values);
  if (!chosen[0]) return null;
  const authorIds = [
    ...(query.withOwn ? [query.readerId] : []),
    ...chosen.flatMap(({ otherId }) => otherId ?? []),
  ];
  return {
    stamp: chosen[0],
    candidates: await newestPosts(platform, { authorIds, ...stretch }, query.readerId),
  };
}

/** The newest posts of all whom the reader follows, at one index probe for each of those. Null if the account is gone. */
export async function readAllFollowedPosts(
  platform: Platform,
  query: FeedQuery,
  stretch: Stretch,
): Promise<{ following: number; candidates: Candidate[] } | null> {
  const { db } = platform;
  const { readerId, withOwn } = query;
  if (db.isPlain) {
    const rows = await db.query(readAllAtOnce, ...valuesOf(query, stretch));
    return rows[0]
      ? { following: rows[0].following, candidates: rows.filter((row) => row.id !== null) }
      : null;
  }
  const [[reader], followed] = await Promise.all([
    db.query(readFollowCount, ...valuesOf(query, stretch)),
    unmutedFollowedIds(platform, readerId),
  ]);
  if (!reader) return null;
  const narrowed = await narrow(
    platform,
    { authorIds: withOwn ? [readerId, ...followed] : followed, ...stretch },
    readerId,
  );
  // An author who is hidden after the first of these statements must not make the answer look like the end of the feed.
  const candidates = await newestPosts(platform, narrowed, readerId);
  const isCutShort = candidates.length < stretch.limit && narrowed.range.oldest !== stretch.range.oldest;
  return isCutShort
    ? readAllFollowedPosts(platform, query, stretch)
    : { following: reader.following, candidates };
}
