// What `placing.ts` checks for one post, an import checks here for a whole file. It does not ask who may post in a space,
// since the author of an old post may have left.
import { checkCount, RowFault, type BulkSession, type ImportRow, type StagedValue } from '@fanline/platform';
import { resolveSpaces, unknownSpaceSql } from '@fanline/users';
import { SPACE } from '../policy/audience.ts';
import { REMOVED, WITHDRAWN } from '../policy/moderation.ts';
import { rejectDependants } from './bulk-threads.ts';
import { MOST_PLACES } from './placing.ts';

/** The names of a row's spaces, and of those that it was taken out of. An empty list is staged as null. */
export const STAGED_PLACES = {
  spaces: 'text[] COLLATE "C"',
  taken_out_names: 'text[] COLLATE "C"',
};

export function stagePlaces(row: ImportRow): Record<keyof typeof STAGED_PLACES, StagedValue> {
  const [spaces, left] = [checkCount('spaces', row.keys('spaces'), MOST_PLACES), row.keys('taken_out_of')];
  if (!left.every((name) => spaces.includes(name)))
    throw new RowFault('taken_out_of may name only those that spaces names');
  return { spaces: spaces.length > 0 ? spaces : null, taken_out_names: left.length > 0 ? left : null };
}

/** Runs once each row's audience is known. To take a SPACE post or a reply out of its space is to remove it. */
async function removeTakenOut(session: BulkSession): Promise<void> {
  const taken = 'staged JOIN numbered USING (line) WHERE taken_out_names IS NOT NULL';
  if ((await session.derive('leaving', `SELECT line, author_id, new_id AS id FROM ${taken}`)) === 0) return;
  await session.derive(
    'for_spaces',
    `SELECT line FROM leaving JOIN posts USING (author_id, id) WHERE audience = ${SPACE}`,
  );
  await session.run(`UPDATE staged SET moderation = ${REMOVED} WHERE taken_out_names IS NOT NULL AND moderation IS DISTINCT FROM ${WITHDRAWN}
    AND (audience = ${SPACE} OR reply_to IS NOT NULL OR line IN (SELECT line FROM for_spaces))`);
}

const NAMES = 'staged CROSS JOIN unnest(spaces) WITH ORDINALITY AS given (space, at)';

/** Locks the spaces that the file names, and fills the table `places` for the lines that name any. */
export async function findPlaces(session: BulkSession): Promise<void> {
  await resolveSpaces(session, NAMES);
  await session.derive(
    'places',
    `SELECT line, array_agg(space_id ORDER BY at) AS space_ids, array_agg(space_id) FILTER (WHERE space = ANY(taken_out_names)) AS taken_out_of,
      bool_or(reading = 'MEMBERS') AS is_for_members, bool_or(deleted) AS has_deleted, min(space) FILTER (WHERE space_id IS NULL) AS unknown_space
    FROM (SELECT DISTINCT ON (line, space_id) line, at, space, taken_out_names, space_id, reading, deleted
      FROM ${NAMES} LEFT JOIN named_spaces USING (space) ORDER BY line, space_id, at) AS named GROUP BY line`,
  );
}

/** What `chooseAudience` does for one post, for the new posts that are no replies. */
async function checkNewPosts(session: BulkSession): Promise<number> {
  const isForSpace = `coalesce(audience = ${SPACE}, is_for_members, false)`;
  await session.derive(
    'placed_posts',
    `SELECT line, audience, is_for_members, CASE
      WHEN audience = ${SPACE} AND cardinality(space_ids) IS DISTINCT FROM 1 THEN 'spaces must name exactly one space for the audience SPACE'
      WHEN ${isForSpace} AND cardinality(space_ids) > 1 THEN 'spaces may name a space for members together with others only if an audience is given'
      WHEN ${isForSpace} AND has_deleted AND deleted_at IS NULL THEN 'the space was deleted' END AS fault
    FROM staged JOIN numbered USING (line) LEFT JOIN places USING (line)
    WHERE is_new AND reply_to IS NULL AND (spaces IS NOT NULL OR audience = ${SPACE})`,
  );
  const rejected = await session.reject('SELECT line, fault FROM placed_posts WHERE fault IS NOT NULL');
  await session.run(`UPDATE staged SET audience = ${SPACE} FROM placed_posts
    WHERE staged.line = placed_posts.line AND staged.audience IS NULL AND is_for_members`);
  const open = session.isExport
    ? 0
    : await session.count(`placed_posts WHERE is_for_members AND audience <> ${SPACE}`);
  if (open > 0)
    session.note(
      `in spaces for members, the file gives ${open} of the new posts an audience of their own, which decides who sees them; to keep a post to the members, give it the audience space`,
    );
  return rejected;
}

/** A reply is where its thread's root is. A table of comments may well name that space in each row. */
async function checkNewReplies(session: BulkSession): Promise<number> {
  const count = await session.derive(
    'placed_replies',
    `SELECT line, root_author_id AS author_id, root_id AS id, space_ids AS given_ids, thread_audience AS given_audience
    FROM staged JOIN roots USING (line) LEFT JOIN places USING (line) WHERE spaces IS NOT NULL OR thread_audience IS NOT NULL`,
  );
  if (count === 0) return 0;
  await session.derive('their_roots', 'SELECT DISTINCT author_id, id FROM placed_replies');
  await session.derive(
    'root_places',
    'SELECT author_id, id, audience, space_ids FROM their_roots JOIN posts USING (author_id, id)',
  );
  await session.run(`INSERT INTO root_places SELECT author_id, new_id, coalesce(audience, 0), coalesce(space_ids, '{}')
    FROM staged JOIN numbered USING (line) LEFT JOIN places USING (line) WHERE is_new AND reply_to IS NULL`);
  return session.reject(`SELECT * FROM (SELECT line, CASE
      WHEN NOT given_ids <@ space_ids THEN 'a reply is where its thread''s root is, and spaces names another space'
      WHEN (given_audience = ${SPACE}) <> (audience = ${SPACE}) THEN 'a reply''s audience must be SPACE under a SPACE post, and under no other' END AS fault
    FROM placed_replies LEFT JOIN root_places USING (author_id, id)) AS checked WHERE fault IS NOT NULL`);
}

/** After `linkPosts`. It leaves no reply in `places`. */
export async function checkPlaces(session: BulkSession): Promise<void> {
  let rejected = await session.reject(
    `SELECT line, ${unknownSpaceSql('spaces', 'unknown_space')} FROM places WHERE unknown_space IS NOT NULL`,
  );
  rejected += await checkNewPosts(session);
  rejected += await checkNewReplies(session);
  if (rejected > 0) await rejectDependants(session);
  await removeTakenOut(session);
  await session.run('DELETE FROM places USING numbered WHERE places.line = numbered.line AND is_reply');
}

/** Rejects the rows that give a stored post other spaces, and leaves in `taken_out_of` only the spaces that still list it. */
export async function compareStoredPlaces(session: BulkSession): Promise<void> {
  await session.derive(
    'stored_lines',
    'SELECT line, author_id, new_id AS id FROM numbered JOIN places USING (line) WHERE NOT is_new AND NOT is_deleted',
  );
  const count = await session.derive(
    'stored_places',
    `SELECT line, space_ids AS stored_ids, taken_out_of AS stored_out FROM stored_lines JOIN posts USING (author_id, id) WHERE deleted_at IS NULL`,
  );
  if (count === 0) return;
  // A file cannot name a deleted space by its key.
  await session.derive('deleted_spaces', 'SELECT id FROM spaces WHERE deleted');
  await session.reject(`SELECT line, 'the stored post has other spaces, which cannot change; to take it out of one, name that in taken_out_of too'
    FROM places JOIN stored_places USING (line) WHERE NOT space_ids <@ stored_ids
      OR EXISTS (SELECT FROM unnest(stored_ids) AS id WHERE id <> ALL(space_ids) AND id NOT IN (SELECT id FROM deleted_spaces))`);
  await session.run(`UPDATE places SET taken_out_of = array(SELECT unnest(taken_out_of) EXCEPT SELECT unnest(stored_out))
    FROM stored_places WHERE places.line = stored_places.line AND taken_out_of IS NOT NULL`);
}

/** The table of the new posts that an import has placed, for the feature that lists them. It lasts for all of the import's files. */
export const CREATE_IMPORTED_PLACEMENTS = `CREATE TEMPORARY TABLE imported_placements
  (author_id bigint, id bigint, space_ids bigint[], taken_out_of bigint[], deleted_at timestamptz, audience smallint, kind text, moderation smallint, is_expired boolean, version integer DEFAULT 1)`;

/** For the new posts in the table `fresh`. */
export async function notePlacements(session: BulkSession): Promise<void> {
  await session.run(
    `INSERT INTO imported_placements SELECT author_id, id, space_ids, taken_out_of, deleted_at, audience, kind, moderation, is_expired FROM fresh WHERE space_ids <> '{}'`,
  );
  await session.derive('filled_spaces', 'SELECT DISTINCT unnest(space_ids) AS space_id FROM fresh');
  await session.run(
    'UPDATE spaces SET has_posts = true FROM filled_spaces WHERE id = space_id AND NOT has_posts',
  );
}
