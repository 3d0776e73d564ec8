// Checks one row of a posts file.
import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  checkClientId,
  RowFault,
  type ImportRow,
  type StagedValue,
  type StageOptions,
} from '@fanline/platform';
import { NAME_TYPE, TIME_TYPE } from '@fanline/users';
import { parsePostId } from '../hydration/key.ts';
import { BINDING, possibleHandles } from '../text/mentions.ts';
import { AUDIENCES } from '../policy/audience.ts';
import { hasExpired } from '../policy/expiry.ts';
import { firstDueAt } from '../posts/due.ts';
import { referenceIn, stagedReference, type Reference } from '../posts/references.ts';
import { audienceIn } from './audience-names.ts';
import { STAGED_PLACES, stagePlaces } from './bulk-placing.ts';
import { changedFields, checkFields, inKeyOrder, requireContent } from './content.ts';
import { FIELDS, POST_FIELDS, type Field, type Fields, type FieldsInput } from './fields.ts';

export const STAGED_POST = {
  author: NAME_TYPE,
  given_id: 'bigint',
  micros: 'bigint',
  client_id: 'text',
  /** The client id that the post has if it was once imported from a row with none. */
  former_client_id: 'text',
  /** The bindings that an export has, or else the handles that are still to be bound. */
  mentions: 'text[]',
  handles: 'text[]',
  ...Object.fromEntries(FIELDS.map(({ column, sql }) => [column, sql])),
  due_at: TIME_TYPE,
  is_expired: 'boolean',
  thread_audience: 'smallint',
  ...STAGED_PLACES,
  ...stagedReference('reply_to'),
  ...stagedReference('thread_root'),
  ...stagedReference('quote'),
  first_digest: 'text',
  edited_at: TIME_TYPE,
  deleted_at: TIME_TYPE,
};

const STAGED_NAMES = Object.keys(STAGED_POST) as (keyof typeof STAGED_POST)[];

const NO_POST: Reference = [null, ''];

/** The client id of a row that has none. It is why a second import changes nothing, so its recipe is a data format. */
const deriveClientId = (parts: unknown[]): string =>
  `import-${hash('sha256', JSON.stringify(parts), 'base64url').slice(0, 22)}`;

const cellOf = (row: ImportRow, { storedAs, type, column }: Field): unknown =>
  storedAs ? storedAs.read(row, column) : type === 'list' && !row.has(column) ? null : row[type](column);

/** A restriction is staged as null if its cell is empty, so that a sync can leave it as it is. */
function stagedValue({ name, isRestriction }: Field, cells: FieldsInput, fields: Fields): StagedValue {
  const value = fields[name] as StagedValue | Date;
  if (isRestriction && cells[name] == null) return null;
  return value instanceof Date ? value.toISOString() : value;
}

export function stagePost(row: ImportRow, options: StageOptions): StagedValue[] {
  const author = row.name('author');
  const id = row.id((text) => parsePostId(text)?.id ?? null);
  const deletedAt = row.time('deleted_at');
  const ms = row.pastMs('created_at');
  if (ms === null) throw new RowFault('created_at is empty');
  const micros = Math.round(ms * 1000);

  const isLive = deletedAt === null;
  const cells: FieldsInput = Object.fromEntries(
    FIELDS.filter(({ isKept }) => isLive || isKept).map((field) => [field.name, cellOf(row, field)]),
  );
  const [root, answered] = [referenceIn(row, 'thread_root'), referenceIn(row, 'reply_to')];
  // A comment that answers no other comment answers the post itself.
  const parent = answered[0] === null ? root : answered;
  // A table of comments may give every row the audience SPACE. For a reply that is its thread's, and is checked against the root.
  const isSpaceReply = parent[0] !== null && cells.audience === 'SPACE';
  if (isSpaceReply) cells.audience = null;
  // An export has both columns, and an app's table may have an empty list in the one that it does not use.
  if (cells.attachments != null && cells.mediaIds != null) {
    const [attached, listed] = [
      checkFields({ attachments: cells.attachments }, options).mediaIds,
      cells.mediaIds as string[],
    ];
    if (attached.length === 0) cells.attachments = null;
    else if (listed.length === 0 || isDeepStrictEqual(listed, attached)) cells.mediaIds = null;
  }
  const fields = checkFields(cells, options);
  const quote = isLive ? referenceIn(row, 'quote') : NO_POST;
  const ofRoot = parent[0] !== null && changedFields(fields).find(({ isRootOnly }) => isRootOnly);
  if (ofRoot)
    throw new RowFault(
      `a reply cannot have its own ${ofRoot.column}, since it has that of its thread's root`,
    );
  // An export may hold a post of invisible characters, which must still import.
  if (isLive && !options.isExport) requireContent(fields, quote[0] !== null);
  const threadAudience =
    parent[0] === null ? null : isSpaceReply ? 'SPACE' : audienceIn(row, 'thread_audience');
  const mentions = row.list('mentions');
  if (!mentions.every((binding) => BINDING.test(binding)))
    throw new RowFault('mentions is not as an export writes it');

  const { text, mediaIds, kind, data } = fields;
  const plain = [author, Math.floor(micros / 1000), text, mediaIds];
  const isPlain = kind === POST_FIELDS.kind.initial && (data ?? parent[0] ?? quote[0]) === null;
  const derived =
    id === null ? deriveClientId(isPlain ? plain : [...plain, kind, inKeyOrder(data), parent, quote]) : null;
  const [clientId, now] = [row.key('client_id'), Date.now()];
  const values: Record<keyof typeof STAGED_POST, StagedValue> = {
    author,
    given_id: id,
    micros,
    client_id: clientId === undefined ? derived : checkClientId(clientId),
    former_client_id:
      clientId === undefined || id !== null ? null : isPlain ? derived : deriveClientId(plain),
    thread_audience: threadAudience && AUDIENCES.indexOf(threadAudience),
    // What is past is history, of which nobody is told.
    due_at: firstDueAt(fields, now)?.toISOString() ?? null,
    is_expired: hasExpired(fields, now),
    mentions,
    // In an export, a handle with no binding named nobody when it was written.
    handles: options.isExport ? [] : possibleHandles(text, options.config.HANDLES === 'wide'),
    ...Object.fromEntries(FIELDS.map((field) => [field.column, stagedValue(field, cells, fields)])),
    ...stagePlaces(row),
    reply_to: parent[0],
    reply_to_author: parent[1],
    thread_root: root[0],
    thread_root_author: root[1],
    quote: quote[0],
    quote_author: quote[1],
    first_digest: row.text('first_digest') ?? null,
    edited_at: row.time('edited_at'),
    deleted_at: deletedAt,
  };
  return STAGED_NAMES.map((name) => values[name]);
}

/** A bad row is staged with no author and only its id, which is null if that cannot be read. See `noteGivenIds`. */
export function stageBadPost(row: ImportRow | null): StagedValue[] | undefined {
  const id = row && (row.key('client_id') ?? row.key('fanline_id'));
  return id === undefined ? undefined : STAGED_NAMES.map((name) => (name === 'client_id' ? id : null));
}
