import { checkData, checkKind, checkText, checkTime, columnOf, defineGate } from '@fanline/platform';
import type { ImportRow, PostRow, StageOptions } from '@fanline/platform';
import { checkLabels, checkStoredLabels, moderationGate, TIME_TYPE } from '@fanline/users';
import { AUDIENCES, PUBLIC, type Audience } from '../policy/audience.ts';
import { CLEAR, MODERATION_STATES, REPLY_POLICIES, type ReplyPolicy } from '../policy/moderation.ts';
import { addsNoDetails, checkAttachments, checkMediaIds } from './attachments.ts';
import { audienceIn, audienceNameSql } from './audience-names.ts';
import { checkPoll } from './poll.ts';
import { LONGEST_POST } from './settings.ts';

/** JSON is stored as text, and a time is a Date. */
const SQL_TYPES = { text: 'text', list: 'text[]', boolean: 'boolean', json: 'text', time: TIME_TYPE };

export type FieldRules = Pick<StageOptions, 'config'> & { isExport?: boolean };

interface PostColumn {
  /** Its value if none is given, which is also the column's default. */
  initial: string | number | boolean | never[] | null;
  /** It stays when the post is deleted. Every other column goes back to `initial`. */
  isKept?: boolean;
}

interface PostField extends PostColumn {
  type: keyof typeof SQL_TYPES;
  /** It is part of what the post says, so a change is an edit, and a post that has it needs no text. */
  isContent?: boolean;
  /** It limits who may see or do something, so an empty cell in a file leaves the stored value as it is. */
  isRestriction?: boolean;
  /** A reply takes none, since the root's value holds for the whole thread. */
  isRootOnly?: boolean;
  /** Only the backend and moderators set it, so it is no part of what the author has given. */
  isOfBackend?: boolean;
  /** For a field that is stored as a position in this list, and that the API has by name. */
  names?: readonly string[];
  /** Checks a value from the API or a file, and returns the value to store. */
  check?(value: unknown, rules: FieldRules): unknown;
  /** Whether a change only takes something back, which no rate limit and no check may stop. */
  takesBack?(after: unknown, before: unknown): boolean;
  /** Refuses a value other than `initial` while a release that does not know the field may be serving. */
  gate?: ReturnType<typeof defineGate>;
  /** Other names for its column in an imported file. */
  headers?: string;
  /** Why its column is imported only from an export, or if `--columns` names it. */
  onlyIfAsked?: string;
  /** For a field that is not stored as its type is. */
  storedAs?: {
    sql: string;
    read(row: ImportRow, column: string): unknown;
    exportSql(column: string): string;
  };
}

const hasAll = (list: string[], items: string[]): boolean => items.every((item) => list.includes(item));

/** Files have the name, in any letter case. */
const storedByName = (names: readonly string[]): PostField['storedAs'] => ({
  sql: 'smallint',
  read: (row, column) =>
    row.choice(
      column,
      names.map((name) => [new RegExp(`^${name}$`, 'i'), name]),
      `${names.slice(0, -1).join(', ')} or ${names.at(-1)}`,
    ),
  exportSql: (column) => `('{${names.join()}}'::text[])[${column} + 1]`,
});

/**
 * The fields that a post is given, under their names in the API and in the Prisma model. Writing, editing, erasing,
 * the retry digest, import and export all follow this table. `UpdatePostInput` says which of them can be changed.
 */
export const POST_FIELDS = {
  text: {
    type: 'text',
    initial: '',
    isContent: true,
    // An export must import whole, whatever this installation allows.
    check: (text: string, { config, isExport }) =>
      checkText('text', text, isExport ? LONGEST_POST : config.MAX_POST_LENGTH),
    takesBack: (after: string) => after === '',
    headers: 'body content message',
  },
  mediaIds: {
    type: 'list',
    initial: [],
    isContent: true,
    check: checkMediaIds,
    takesBack: (after: string[], before: string[]) => after.length < before.length && hasAll(before, after),
    headers: 'media',
  },
  attachments: {
    type: 'json',
    initial: null,
    isContent: true,
    check: checkAttachments,
    takesBack: addsNoDetails,
    gate: defineGate("Giving an attachment's details"),
  },
  poll: { type: 'json', initial: null, isContent: true, check: checkPoll, gate: defineGate('Making a poll') },
  expiresAt: {
    type: 'time',
    initial: null,
    isRestriction: true,
    check: (time) => checkTime('expiresAt', time),
    gate: defineGate('Making a post that expires'),
    headers: 'expires expireat expiry expirationdate expirydate',
  },
  kind: {
    type: 'text',
    initial: 'post',
    isKept: true,
    check: (kind: string) => checkKind('kind', kind),
    onlyIfAsked: 'feeds are filtered by it',
  },
  data: {
    type: 'json',
    initial: null,
    isContent: true,
    check: (data) => checkData('data', data),
    takesBack: (after) => after === null,
    onlyIfAsked: 'everyone who sees the post could read it',
  },
  audience: {
    type: 'text',
    initial: PUBLIC,
    isKept: true,
    isRestriction: true,
    isRootOnly: true,
    names: AUDIENCES,
    check: (name: Audience) => AUDIENCES.indexOf(name),
    takesBack: (after: number, before: number) => after > before,
    storedAs: { sql: 'smallint', read: audienceIn, exportSql: audienceNameSql },
  },
  replyPolicy: {
    type: 'text',
    initial: 0,
    isRestriction: true,
    isRootOnly: true,
    names: REPLY_POLICIES,
    check: (name: ReplyPolicy) => REPLY_POLICIES.indexOf(name),
    takesBack: (after: number, before: number) => after > before,
    gate: moderationGate,
    storedAs: storedByName(REPLY_POLICIES),
  },
  isQuotable: {
    type: 'boolean',
    initial: true,
    isRestriction: true,
    takesBack: (after: boolean) => !after,
    gate: moderationGate,
  },
  labels: {
    type: 'list',
    initial: [],
    isRestriction: true,
    check: (labels: string[]) => checkLabels('labels', labels),
    gate: moderationGate,
    onlyIfAsked: 'everyone who sees the post could read them',
  },
  moderatorLabels: {
    type: 'list',
    initial: [],
    isRestriction: true,
    isOfBackend: true,
    check: (labels: string[]) => checkStoredLabels('moderatorLabels', labels),
    gate: moderationGate,
    onlyIfAsked: 'everyone who sees the post could read them',
  },
  moderation: {
    type: 'text',
    initial: CLEAR,
    isKept: true,
    isRestriction: true,
    isOfBackend: true,
    check: (name: (typeof MODERATION_STATES)[number]) => MODERATION_STATES.indexOf(name),
    gate: moderationGate,
    storedAs: storedByName(MODERATION_STATES),
  },
  serverData: {
    type: 'json',
    initial: null,
    isOfBackend: true,
    check: (data) => checkData('serverData', data),
    gate: moderationGate,
    onlyIfAsked: 'everyone who sees the post could read it',
  },
} satisfies Partial<Record<keyof PostRow, PostField>>;

/** The columns that Fanline works out for a new post, from its times and from the posts, accounts and spaces that it names. */
const WORKED_OUT = {
  dueAt: { sql: TIME_TYPE, initial: null },
  isExpired: { sql: 'boolean', initial: false, isKept: true },
  mentions: { sql: 'text[]', initial: [] },
  spaceIds: { sql: 'bigint[]', initial: [], isKept: true },
  replyToAuthorId: { sql: 'bigint', initial: null, isKept: true },
  replyToId: { sql: 'bigint', initial: null, isKept: true },
  rootAuthorId: { sql: 'bigint', initial: null, isKept: true },
  rootId: { sql: 'bigint', initial: null, isKept: true },
  threadAudience: { sql: 'smallint', initial: null, isKept: true },
  quoteAuthorId: { sql: 'bigint', initial: null },
  quoteId: { sql: 'bigint', initial: null },
} satisfies Partial<Record<keyof PostRow, PostColumn & { sql: string }>>;

export type Fields = Pick<PostRow, keyof typeof POST_FIELDS>;
export type FieldsInput = { [Name in keyof Fields]?: unknown };

export type Column<Name = keyof PostRow> = PostColumn & { name: Name; column: string; sql: string };
export type Field = PostField & Column<keyof Fields>;

export const FIELDS = Object.entries<PostField>(POST_FIELDS).map(
  ([name, field]) =>
    ({ ...field, name, column: columnOf(name), sql: field.storedAs?.sql ?? SQL_TYPES[field.type] }) as Field,
);

/** All that a new post is stored with, besides its key and its client id. */
export const COLUMNS: Column[] = [
  ...FIELDS,
  ...Object.entries(WORKED_OUT).map(([name, each]) => ({ ...each, name, column: columnOf(name) }) as Column),
];

/** What a deletion sets back to `initial`. */
export const ERASED: Column[] = [
  ...COLUMNS.filter(({ isKept }) => !isKept),
  { name: 'firstDigest', column: 'first_digest', sql: 'text', initial: null },
];

export const initialValuesOf = (columns: Column[]): Partial<PostRow> =>
  Object.fromEntries(columns.map(({ name, initial }) => [name, initial]));

export const initialSql = ({ initial, sql }: Column): string =>
  `${initial === null ? 'NULL' : `'${Array.isArray(initial) ? '{}' : initial}'`}::${sql}`;
