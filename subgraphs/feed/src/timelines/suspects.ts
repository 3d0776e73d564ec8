// The timeline audit's first look, at many readers together. It passes nearly all of them, and the rest are looked at alone.
import { slicesOf, toColumns, type Platform, type Statement } from '@fanline/platform';
import { NARROWINGS } from '@fanline/posts';
import { FOLLOWING } from '@fanline/users';
import { absentFrom, isDisordered, readPulled, readWhole } from './compare.ts';
import { readStamps } from './stamp.ts';
import { PACKED, READS_PER_CALL, unpack, withTimelines, type Window } from './timeline.ts';

const READERS_AT_ONCE = 10;
/** For one reader, the statement stops at this many rows: one for each due post, and one for each follow with none. */
const MOST_ROWS = 5000;

type Timeline = Window & { readerId: bigint };

// It takes the readers and their floors, and gives one row for each, in order. `due` is null if it stopped early.
const readDue: Statement<{ due: Buffer | null }> = {
  name: 'read-due-posts',
  text: `SELECT (SELECT CASE WHEN count(*) < ${MOST_ROWS} THEN ${PACKED} END FROM (
      SELECT post.id, other_id AS "authorId" FROM relationships LEFT JOIN LATERAL (
        SELECT id FROM posts WHERE author_id = other_id AND ${NARROWINGS['in-feeds']}
          AND id >= floor_id AND (id > floor_id OR author_id >= floor_author_id) ORDER BY id LIMIT ${MOST_ROWS}
      ) AS post ON true
      WHERE user_id = reader_id AND state = ${FOLLOWING} LIMIT ${MOST_ROWS}) AS found) AS due
    FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) WITH ORDINALITY AS given (reader_id, floor_id, floor_author_id, place)
    ORDER BY place`,
};

/** Leaves out the readers with no timeline, and those whose timeline has an old stamp and so reads as missing. */
async function readCurrent(platform: Platform, readerIds: bigint[]): Promise<Timeline[]> {
  const windows = await Promise.all(readerIds.map((readerId) => readWhole(platform, readerId)));
  const timelines = readerIds.flatMap((readerId, at) => (windows[at] ? { ...windows[at], readerId } : []));
  if (timelines.length === 0) return [];
  const stamps = await readStamps(
    platform,
    timelines.map(({ readerId }) => readerId),
  );
  return timelines.filter(({ readerId, stamp }) => stamp === stamps.get(readerId));
}

async function suspectsAmong(platform: Platform, timelines: Timeline[]): Promise<Timeline[]> {
  // Citus cannot join follows to posts, so there every timeline is looked at alone.
  if (!platform.db.isPlain) return timelines;
  const floors = timelines.map(({ readerId, floor }) => [readerId, floor.id, floor.authorId]);
  const rows = await platform.db.query(readDue, ...toColumns(floors));
  const absent = timelines.map(({ entries }, at) => {
    const due = rows[at]?.due;
    return due && !isDisordered(entries) ? absentFrom(entries, unpack(due)) : null;
  });
  const isPulled = await readPulled(
    platform,
    absent.flatMap((posts) => posts ?? []),
  );
  return timelines.filter((_timeline, at) => !absent[at]?.every(isPulled));
}

/** It reads few timelines at a time, so that the reads of feeds do not wait long for Redis. */
export async function* findSuspectReaders(platform: Platform, userIds: bigint[]): AsyncGenerator<bigint> {
  for (const readerIds of slicesOf(await withTimelines(platform, userIds), READS_PER_CALL))
    for (const timelines of slicesOf(await readCurrent(platform, readerIds), READERS_AT_ONCE))
      yield* (await suspectsAmong(platform, timelines)).map(({ readerId }) => readerId);
}
