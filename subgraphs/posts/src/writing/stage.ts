// Checks one row of a posts file.
import { hash } from 'node:crypto';
import { checkData, RowFault, type ImportRow, type StagedValue, type StageOptions } from '@fanline/platform';
import { NAME_TYPE, TIME_TYPE } from '@fanline/users';
import { BINDING, possibleHandles } from '../mentions/find.ts';
import { checkKind } from '../pipeline/filter.ts';
import { parsePostId } from '../pipeline/key.ts';
import { postIn } from '../posts/bulk.ts';
import { PUBLIC } from '../visibility/audience.ts';
import { checkClientId, checkContent, identityOf, DEFAULT_POST_KIND, type Content } from './content.ts';

/** The columns of `posts` that are staged as they are stored, with their SQL types. These tell one content from another. */
export const CONTENT_COLUMNS = {
  text: 'text',
  media_ids: 'text[]',
  kind: 'text',
  data: 'text',
  audience: 'smallint',
  reply_to_author_id: 'bigint',
  reply_to_id: 'bigint',
  quote_author_id: 'bigint',
  quote_id: 'bigint',
};

export const OTHER_COLUMNS = {
  root_author_id: 'bigint',
  root_id: 'bigint',
  client_id: 'text',
  first_digest: 'text',
  edited_at: TIME_TYPE,
  deleted_at: TIME_TYPE,
};

export const STAGED_POST = {
  author: NAME_TYPE,
  id: 'bigint',
  micros: 'bigint',
  /** The bindings that an export has, or else the handles that are still to be bound. */
  mentions: 'text[]',
  handles: 'text[]',
  is_export: 'boolean',
  ...CONTENT_COLUMNS,
  ...OTHER_COLUMNS,
};

const STAGED_NAMES = Object.keys(STAGED_POST) as (keyof typeof STAGED_POST)[];

// In the order of AUDIENCES. An app's word that could mean two of them, such as `friends`, is refused.
const AUDIENCE_WORDS = [
  /^(null|public|everyone|everybody|anyone|all|world|open|visible)$/i,
  /^followers([ _-]?only)?$/i,
  /^close[ _-]?friends$/i,
  /^only[ _-]?me$/i,
].map((pattern, audience): [RegExp, number] => [pattern, audience]);

function contentIn(row: ImportRow, isDeleted: boolean, options: StageOptions): Content {
  const [parent, quote] = [postIn(row, 'reply_to'), isDeleted ? null : postIn(row, 'quote')];
  const data = isDeleted ? null : row.json('data');
  const content = {
    text: isDeleted ? '' : (row.text('text') ?? ''),
    mediaIds: isDeleted ? [] : row.list('media_ids'),
    kind: checkKind('kind', row.text('kind') ?? DEFAULT_POST_KIND),
    data: data === null ? null : checkData('data', data),
    audience: row.choice('audience', AUDIENCE_WORDS, 'PUBLIC, FOLLOWERS, CLOSE_FRIENDS or ONLY_ME') ?? PUBLIC,
    replyToAuthorId: parent?.authorId ?? null,
    replyToId: parent?.id ?? null,
    quoteAuthorId: quote?.authorId ?? null,
    quoteId: quote?.id ?? null,
  };
  if (parent && content.audience !== PUBLIC)
    throw new RowFault("a reply cannot have an audience of its own, since it has that of its thread's root");
  if (!isDeleted) checkContent(content, options);
  return content;
}

/** The client id of a row that has none. It is why a second import changes nothing, so its recipe is a data format. */
function deriveClientId(author: string, micros: number, content: Content): string {
  const kind = content.kind === DEFAULT_POST_KIND ? [] : [content.kind];
  const parts = [author, Math.floor(micros / 1000), ...identityOf(content), ...kind];
  return `import-${hash('sha256', JSON.stringify(parts), 'base64url').slice(0, 22)}`;
}

export function stagePost(row: ImportRow, options: StageOptions): StagedValue[] {
  const author = row.name('author');
  const id = row.id((text) => parsePostId(text)?.id ?? null);
  const deletedAt = row.time('deleted_at');
  const ms = row.pastMs('created_at');
  if (ms === null) throw new RowFault('created_at is empty');
  const micros = Math.round(ms * 1000);
  const content = contentIn(row, deletedAt !== null, options);
  const root = postIn(row, 'thread_root');
  if ((root === null) !== (content.replyToId === null))
    throw new RowFault('a reply needs both reply_to and thread_root');
  const mentions = row.list('mentions');
  if (!mentions.every((binding) => BINDING.test(binding)))
    throw new RowFault('mentions is not as an export writes it');
  // In an export, a handle with no binding named nobody when it was written.
  const handles = options.isExport ? [] : possibleHandles(content.text, options.config.HANDLES === 'wide');
  const given = row.text('client_id');
  const derived = id === null ? deriveClientId(author, micros, content) : null;
  const values: Record<keyof typeof STAGED_POST, StagedValue> = {
    author,
    id,
    micros,
    mentions,
    handles,
    is_export: options.isExport,
    text: content.text,
    media_ids: content.mediaIds,
    kind: content.kind,
    data: content.data,
    audience: content.audience,
    reply_to_author_id: content.replyToAuthorId,
    reply_to_id: content.replyToId,
    quote_author_id: content.quoteAuthorId,
    quote_id: content.quoteId,
    root_author_id: root?.authorId ?? null,
    root_id: root?.id ?? null,
    client_id: given === undefined ? derived : checkClientId(given),
    first_digest: row.text('first_digest') ?? null,
    edited_at: row.time('edited_at'),
    deleted_at: deletedAt,
  };
  return STAGED_NAMES.map((name) => values[name]);
}
