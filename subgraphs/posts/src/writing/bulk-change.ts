// What `change.ts` does for one post, `--sync` does here for all that differ from their rows. It emits the same events,
// and their subscribers bring tags, threads and marks up to date.
import { emitSql, ID_TIME_SHIFT, type BulkSession, type Tally } from '@fanline/platform';
import { isNotDeletedSql } from '@fanline/users';
import { bindInBulk } from '../mentions/bind.ts';
import { SPACE } from '../policy/audience.ts';
import { CLEAR, HELD, isWithheldSql, WITHDRAWN } from '../policy/moderation.ts';
import { lockAccounts, publicIdSql } from '../posts/bulk.ts';
import { countPostsSql } from '../posts/count.ts';
import { postDeleted, postModerated, postTakenOut, postUpdated } from '../posts/events.ts';
import { keptAttachmentsSql } from './attachments.ts';
import { notePostStatuses } from './bulk-moderated.ts';
import { compareStoredPlaces } from './bulk-placing.ts';
import { digestOf, type Content } from './digest.ts';
import { COLUMNS, ERASED, FIELDS, initialSql, type Field } from './fields.ts';
import { wideningGate } from './widening.ts';

/** The rows of the file whose posts are stored, beside those posts. */
const ROWS_AND_POSTS = `(SELECT staged.*, numbered.author_id, new_id AS id, reply_to_author_id, reply_to_id, quote_author_id, quote_id, taken_out_of
    FROM staged JOIN numbered USING (line) LEFT JOIN links USING (line) LEFT JOIN places USING (line) WHERE NOT numbered.is_new) AS given
  JOIN posts stored USING (author_id, id)`;

const NAME_OF_POST = `coalesce(client_id, ${publicIdSql('author_id', 'id')})`;

const idsSql = (ids: string): string => `nullif(array_to_string(${ids}, ','), '')`;

/** `toPostChange`, for a deleted post. */
const EVENT_FIELDS = {
  post: 'id::text',
  version: 'version',
  clientId: 'client_id',
  parent: `reply_to_author_id || ':' || reply_to_id`,
  root: `root_author_id || ':' || root_id`,
  spaces: idsSql('space_ids'),
  audienceAndKind: `CASE WHEN space_ids <> '{}' THEN audience || ':' || kind END`,
  isSpacePost: `CASE WHEN audience = ${SPACE} THEN 1 END`,
};
const LIVE_EVENT_FIELDS = {
  ...EVENT_FIELDS,
  listedIn: idsSql(
    `array(SELECT space FROM unnest(space_ids) AS space WHERE space <> ALL(taken_out_of) AND NOT ${isWithheldSql()} AND NOT is_expired)`,
  ),
  held: `CASE WHEN moderation = ${HELD} THEN 1 END`,
};

const hasReplyColumn = (session: BulkSession): boolean =>
  ['reply_to', 'thread_root'].some((column) => session.hasColumn(column));

const MEDIA_COLUMNS = ['media_ids', 'attachments'];

/** Gives the rows that have only `media_ids` the details that are stored for those ids. Citus needs them copied first. */
async function keepAttachments(session: BulkSession): Promise<void> {
  if (session.hasColumn('attachments') || !session.hasColumn('media_ids')) return;
  await session.derive(
    'detailed',
    `SELECT line, stored.attachments FROM ${ROWS_AND_POSTS} WHERE stored.attachments IS NOT NULL`,
  );
  await session.run(`UPDATE staged SET attachments = ${keptAttachmentsSql('detailed.attachments', 'staged.media_ids')}
    FROM detailed WHERE staged.line = detailed.line`);
}

/** What the file does not say stays as it is, the audience above all. Without `--sync`, so does what moderators may have changed since. */
function wantedSql(session: BulkSession, { column, isRestriction, isRootOnly, isOfBackend }: Field): string {
  const [given, stored] = [`given.${column}`, `stored.${column}`];
  if (isOfBackend && !session.isSync) return stored;
  // Nothing undoes an author's withdrawal.
  if (column === 'moderation')
    return `coalesce(CASE WHEN ${stored} <> ${WITHDRAWN} THEN ${given} END, ${stored})`;
  // Either of a post's two fields for media gives the other.
  if (MEDIA_COLUMNS.includes(column) && MEDIA_COLUMNS.some((each) => session.hasColumn(each))) return given;
  if (!session.hasColumn(column)) return stored;
  const value = isRestriction ? `coalesce(${given}, ${stored})` : given;
  return isRootOnly ? `CASE WHEN stored.reply_to_id IS NULL THEN ${value} ELSE ${stored} END` : value;
}

/** SQL for each column of a post that may change. */
function wantedColumns(session: BulkSession): Record<string, string> {
  const quoted = (column: string): string =>
    `CASE WHEN quote IS NOT NULL OR ${!session.hasColumn('quote')} THEN coalesce(given.${column}, stored.${column}) END`;
  const fields = Object.fromEntries(FIELDS.map((field) => [field.column, wantedSql(session, field)]));
  return {
    ...fields,
    quote_author_id: quoted('quote_author_id'),
    quote_id: quoted('quote_id'),
    // Only a SPACE post comes back into a space, when it is restored.
    taken_out_of: `CASE WHEN stored.audience = ${SPACE} AND taken_out_names IS NULL AND NOT ${isWithheldSql(fields.moderation)}
      THEN '{}' ELSE stored.taken_out_of || given.taken_out_of END`,
  };
}

const closingSql = (table: string): string =>
  `CASE WHEN ${table}.poll IS NOT NULL THEN coalesce((${table}.poll::json ->> 'closesAt')::timestamptz, 'infinity') END`;

/** Whether a moment that has passed would lie ahead again. It may have passed since the import began, and before it took its locks. */
function isUndoneSql(stored: string, given: string): string {
  const now = `'${new Date().toISOString()}'`;
  return `${stored} <= ${now} AND ${given} > ${now}`;
}

/** Fills the table `differing` with the live posts that differ from their rows, with the wanted columns. */
async function findDiffering(session: BulkSession): Promise<void> {
  const wanted = Object.entries(wantedColumns(session));
  const differences = wanted
    .filter(([column]) => column !== 'quote_author_id')
    .map(
      ([column, value]) =>
        `CASE WHEN ${value} IS DISTINCT FROM stored.${column} THEN '${column.replace(/_id$/, '')}' END`,
    );
  const fault = `CASE WHEN (reply_to IS NULL) <> (stored.reply_to_id IS NULL) AND ${hasReplyColumn(session)}
      OR (given.reply_to_author_id, given.reply_to_id) <> (stored.reply_to_author_id, stored.reply_to_id)
      THEN 'the stored post has another reply_to, and a post cannot move between threads'
    WHEN ${session.isSync} AND given_id IS NULL AND micros / 1000 <> id >> ${ID_TIME_SHIFT}
      THEN 'the stored post has another created_at, which is part of its id and cannot change'
    WHEN (given.audience = ${SPACE}) <> (stored.audience = ${SPACE}) THEN 'audience cannot change to or from SPACE'
    WHEN ${session.hasColumn('poll')} AND stored.poll IS NOT NULL AND given.poll::jsonb - 'closesAt' IS DISTINCT FROM stored.poll::jsonb - 'closesAt'
      THEN 'the stored post has a poll, of which only closesAt can change'
    WHEN ${isUndoneSql(closingSql('stored'), closingSql('given'))} THEN 'the stored poll has closed, and cannot open again'
    WHEN ${isUndoneSql('stored.expires_at', 'given.expires_at')} THEN 'the stored post has expired, and cannot come back'
    WHEN quote IS NOT NULL AND coalesce(given.quote_id, stored.quote_id) IS NULL THEN 'quote names no post, or several' END`;
  await session.derive(
    'differing',
    `SELECT line, author_id, id, stored.client_id, handles, given.mentions, ${wanted.map(([column, value]) => `${value} AS ${column}`).join()},
      given.edited_at, concat_ws(', ', ${differences.join()}) AS fields, ${fault} AS fault,
      num_nonnulls(stored.edited_at, stored.first_digest, given.edited_at, given.first_digest) > 0 AS was_edited
    FROM ${ROWS_AND_POSTS} WHERE num_nonnulls(stored.deleted_at, given.deleted_at, repost_id) = 0
      AND num_nonnulls(${fault}, ${differences.join()}) > 0`,
  );
}

/** Runs before new posts are stored, since it rejects rows. */
export async function compareWithStored(session: BulkSession): Promise<void> {
  await compareStoredPlaces(session);
  await keepAttachments(session);
  await findDiffering(session);
  await session.reject('SELECT line, fault FROM differing WHERE fault IS NOT NULL');
  if (session.isSync) return;
  // A post that was edited since has other content for a good reason.
  await session.reject(`SELECT line, 'the author has a post with this client_id and other content; to update it, pass --sync'
    FROM differing WHERE NOT was_edited`);
  const shown = await session.count(`${ROWS_AND_POSTS}
    WHERE stored.deleted_at IS NULL AND (given.deleted_at IS NOT NULL OR given.audience > stored.audience
      OR given.expires_at < coalesce(stored.expires_at, 'infinity')
      OR given.taken_out_of <> '{}' OR nullif(given.moderation, ${CLEAR}) <> stored.moderation OR NOT given.moderator_labels <@ stored.moderator_labels)`);
  if (shown > 0)
    session.note(
      `the file deletes ${shown} of the stored posts, narrows their audience or moderates them, and they stay as they are; to change them, pass --sync`,
    );
}

/** A retry of the `createPost` that made a post is known by the digest of its first content. */
const findFirstDigests = (session: BulkSession): Promise<void> =>
  session.deriveRows<Content & { line: bigint }>(
    'first_digests',
    'line bigint, digest text',
    `SELECT line, ${COLUMNS.map(({ name, column }) => `posts.${column} AS "${name}"`).join()}
    FROM differing JOIN posts USING (author_id, id) WHERE posts.client_id IS NOT NULL AND first_digest IS NULL`,
    (post) => [[post.line, digestOf(post)]],
  );

/** For the posts in the table `updates`. One that leaves spaces has an event for each. */
async function emitUpdates(session: BulkSession): Promise<void> {
  await session.run(emitSql(postUpdated, `updates WHERE fields <> 'taken_out_of'`, LIVE_EVENT_FIELDS));
  await session.run(emitSql(postModerated, 'updates WHERE moderation <> old_moderation', LIVE_EVENT_FIELDS));
  const takenOut = 'updates, unnest(taken_out_of) AS space_id WHERE space_id <> ALL(old_taken_out_of)';
  await session.run(emitSql(postTakenOut, takenOut, { ...LIVE_EVENT_FIELDS, space: 'space_id::text' }));
}

async function updatePosts(session: BulkSession): Promise<number> {
  await session.run(
    'DELETE FROM differing WHERE NOT EXISTS (SELECT FROM staged WHERE line = differing.line)',
  );
  const count = await session.count('differing');
  if (count === 0) return 0;
  await session.show('update', `SELECT author_id, ${NAME_OF_POST}, fields FROM differing`);
  await bindInBulk(session, 'differing');
  await findFirstDigests(session);
  const columns = Object.keys(wantedColumns(session));
  const content = FIELDS.flatMap(({ column, isContent }) => (isContent ? column : []));
  // A handle that was bound stays with its account, since the later of two bindings counts.
  await session.derive(
    'updates',
    `SELECT author_id, id, author_id AS user_id, ${columns.map((column) => `differing.${column}`).join()}, fields,
      CASE WHEN differing.text = posts.text THEN posts.mentions ELSE bound.mentions || differing.mentions || posts.mentions END AS mentions,
      coalesce(differing.edited_at, CASE WHEN string_to_array(fields, ', ') && '{${content.join()}}' THEN now() END, posts.edited_at) AS edited_at,
      coalesce(first_digest, digest) AS first_digest, version + 1 AS version,
      posts.client_id, reply_to_author_id, reply_to_id, root_author_id, root_id, posts.audience AS old_audience, posts.moderation AS old_moderation,
      -- The worker that looks at it then works out what is due.
      CASE WHEN string_to_array(fields, ', ') && '{poll,expires_at}' THEN least(due_at, now()) ELSE due_at END AS due_at,
      is_expired, space_ids, posts.taken_out_of AS old_taken_out_of
    FROM (SELECT differing.*, digest FROM differing LEFT JOIN first_digests USING (line)) AS differing
      LEFT JOIN bound USING (line) JOIN posts USING (author_id, id)`,
  );
  if ((await session.count('updates WHERE audience < old_audience')) > 0) await wideningGate(session);
  await session.run(`UPDATE posts SET ${[...columns, 'mentions', 'due_at', 'edited_at', 'first_digest', 'version'].map((column) => `${column} = updates.${column}`).join()}
    FROM updates WHERE posts.author_id = updates.author_id AND posts.id = updates.id`);
  const moved =
    'updates WHERE (audience, moderation) <> (old_audience, old_moderation) AND reply_to_id IS NULL';
  await session.run(
    countPostsSql(
      `(SELECT author_id, old_audience AS audience, old_moderation AS moderation, is_expired FROM ${moved}) AS moved`,
      '-',
    ),
  );
  await session.run(countPostsSql(moved, '+'));
  // The row of a repost has the kind of its post, so that feeds can be filtered by it.
  if ((await session.count(`updates WHERE fields ~ 'kind'`)) > 0)
    await session.run(`UPDATE posts SET kind = updates.kind FROM updates
      WHERE repost_author_id = updates.author_id AND repost_id = updates.id AND posts.kind <> updates.kind`);
  await notePostStatuses(session, 'updates', {
    before: 'old_moderation',
    hasNewLabels: `fields ~ 'moderator_labels'`,
  });
  await emitUpdates(session);
  return count;
}

/** Posts and comments may come in two files, so a file speaks only for the sorts of post that it can have. */
async function findGonePosts(session: BulkSession): Promise<number> {
  // A file with neither rows nor a header may be that of the comments, and must not delete every post.
  const hasReplies = hasReplyColumn(session) || !session.hasColumn('created_at');
  const hasOnlyReplies = hasReplies && (await session.count('numbered WHERE NOT is_reply')) === 0;
  if (hasOnlyReplies && (await session.count('numbered')) === 0)
    session.note('has no posts and may be a file of comments, so only the stored replies are compared');
  const key = `author_id AS user_id, id, ${NAME_OF_POST} AS name`;
  return session.findGone({
    stored: `SELECT ${key} FROM posts WHERE deleted_at IS NULL AND repost_id IS NULL AND ${isNotDeletedSql('author_id')}
      AND CASE WHEN reply_to_id IS NULL THEN ${!hasOnlyReplies} ELSE ${hasReplies} END`,
    given: '(SELECT author_id AS user_id, new_id AS id FROM numbered) AS numbered',
    key: 'user_id, id',
    deleted: `SELECT ${key} FROM (SELECT author_id, new_id AS id FROM numbered WHERE is_deleted AND NOT is_new) AS given
      JOIN posts USING (author_id, id) WHERE deleted_at IS NULL AND repost_id IS NULL`,
    shown: 'user_id, name',
  });
}

async function deleteGonePosts(session: BulkSession): Promise<void> {
  if ((await findGonePosts(session)) === 0) return;
  await lockAccounts(session, '(SELECT user_id AS id FROM gone) AS authors');
  await session.derive(
    'ending',
    `SELECT user_id, author_id, posts.id, audience, moderation, is_expired, kind, space_ids, version + 1 AS version, client_id, reply_to_author_id, reply_to_id, root_author_id, root_id, now() AS at
    FROM gone JOIN posts ON author_id = user_id AND posts.id = gone.id WHERE deleted_at IS NULL`,
  );
  await session.run(`UPDATE posts SET ${ERASED.map((it) => `${it.column} = ${initialSql(it)}`).join()},
    version = ending.version, deleted_at = at FROM ending WHERE posts.author_id = user_id AND posts.id = ending.id`);
  await session.run(countPostsSql('ending WHERE reply_to_id IS NULL', '-'));
  await notePostStatuses(session, `ending WHERE moderation = ${HELD}`, {
    before: 'moderation',
    after: String(CLEAR),
  });
  await session.run(emitSql(postDeleted, 'ending', EVENT_FIELDS));
}

/** After `compareWithStored`. It counts each row of the file that it does not leave as a repeat. */
export async function syncStoredPosts(session: BulkSession): Promise<{ tally: Tally; rows: number }> {
  const isDeleted = (table: string): string => `${table}.deleted_at IS NOT NULL`;
  const kept = await session.count(
    `${ROWS_AND_POSTS} WHERE ${isDeleted('stored')} AND NOT ${isDeleted('given')}`,
  );
  const deleted = await session.count(
    `${ROWS_AND_POSTS} WHERE ${isDeleted('given')} AND NOT ${isDeleted('stored')}`,
  );
  await deleteGonePosts(session);
  const updated = await updatePosts(session);
  return { tally: { updated, 'deleted here and not brought back': kept }, rows: updated + kept + deleted };
}
