// A column that Fanline does not read may say that a row is private or gone. Leaving it out would show that row to
// everyone, so in such a column only values that surely mean "live and public" pass.
import { isObject, jsonIn } from '../cells.ts';

const NO = /^(|false|f|no|n|off|0(\.0)?|null|\\N|none|0000-00-00( 00:00:00)?)$/i;
const YES_OR_TIME = /^(true|t|yes|y|on|1(\.0)?|\d{9,}.*|.*\d[-/.]\d+[-/.]\d.*)$/i;
const EVERYONE = /^(|null|\\N|public|everyone|everybody|anyone|all|world|open|visible)$/i;
const LIVE =
  /^(|null|\\N|active|live|public|publish(ed)?|posted|visible|ok|normal|enabled|approved|accepted|confirmed|verified|following|online|offline)$/i;
const HIDING_WORD =
  /(^|[^a-z])(private|secret|restricted|friends|followers|only|direct|unlisted|hidden|draft|pending|deleted|removed|trash|archived|suspended|banned|blocked|disabled|inactive|deactivated)([^a-z]|$)/i;

/** Matches a header that is one of the words, as `is_public` or `account_disabled_at` is. */
const named = (words: string): RegExp =>
  new RegExp(
    `^(is|has|was)?(account|user|post|profile|follow|moderation)?(${words.replaceAll(' ', '|')})(at|on|date|time|flag|id)?$`,
  );

/** These are about something else than the row, as `blocked_count` and `private_key` are. */
const ABOUT_SOMETHING_ELSE = /(count|key|token|url|email|phone|note|notes)$/;

/** For each sort of header, whether a value says that the row may be shown. The first sort that fits decides. */
const SORTS: { header: RegExp; shows(value: string): boolean; kinds?: string[] }[] = [
  {
    header: /visibility|audience|privacy|^(scope|access(level)?|visibleto|sharedwith)$/,
    shows: (value) => EVERYONE.test(value),
  },
  // In a file of people, a state is as likely to be a place.
  { header: /^state$/, kinds: ['users'], shows: (value) => !HIDING_WORD.test(value) },
  { header: /^(moderation|takenoutof)$/, kinds: ['posts', 'spaces'], shows: (value) => NO.test(value) },
  { header: /^limited$/, kinds: ['users'], shows: (value) => NO.test(value) },
  { header: /^replypolicy$/, kinds: ['posts'], shows: (value) => EVERYONE.test(value) },
  { header: /^isquotable$/, kinds: ['posts'], shows: (value) => YES_OR_TIME.test(value) },
  { header: named('status state'), shows: (value) => LIVE.test(value) },
  { header: named('type kind mode'), shows: (value) => !HIDING_WORD.test(value) },
  {
    header: named('public visible active enabled published approved'),
    shows: (value) => YES_OR_TIME.test(value),
  },
  {
    header: named('accepted confirmed'),
    kinds: ['follows', 'members'],
    shows: (value) => YES_OR_TIME.test(value),
  },
  { header: named('left kicked'), kinds: ['members'], shows: (value) => NO.test(value) },
  {
    header:
      /privat|protected|hidden|unlisted|delet|removed|erased|discarded|trashed|tombstone|suspend|banned|deactivat|only$|^only/,
    shows: (value) => NO.test(value),
  },
  {
    header: named(
      'hide locked secret restricted draft pending closefriends archived disabled inactive blocked unfollowed ended revoked rejected declined',
    ),
    shows: (value) => NO.test(value),
  },
];

/** A header in lower case and with no punctuation. */
export const plain = (header: string): string => header.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, '');

const PLACE =
  /^(space|group|club|community|communities|channel|forum|team|room|circle|board|workspace)s?(id|ids|key|keys|name|slug)?$/;

/** Whether a column of posts may name the club that a post is in, and so say that it is only for the members. */
export const namesPlace = (header: string, kind: string): boolean =>
  kind === 'posts' && PLACE.test(plain(header));

/** What an app's own columns about moderation are called in a file for Fanline. */
const OWN_COLUMNS: [header: RegExp, kinds: string[], column: string][] = [
  [/nsfw|sensitive|spoiler|contentwarning/, ['users', 'spaces', 'posts'], 'labels, as a list of words'],
  [/silenced|shadow|limited|restricted/, ['users'], 'limited, as true or false'],
  [
    /moderat(ed|ion)|removed|banned|suspended|quarantin|shadow/,
    ['spaces'],
    'moderation, as clear, limited or removed',
  ],
  [
    /moderat(ed|ion)|removed|hidden|held|pending|approved|flagged|spam|quarantin|shadow/,
    ['posts'],
    'moderation, as clear, held, limited or removed',
  ],
  [
    /^(is)?locked|(allow|can)(comment|repl)|(comments?|reply|replies)(allowed|enabled|disabled|closed|locked|settings?)/,
    ['posts'],
    'reply_policy, as everyone, followers, followed, mentioned or nobody',
  ],
  [/(allow|can)quot|quotable|quotes?(allowed|enabled|disabled)/, ['posts'], 'is_quotable, as true or false'],
];

/** The column of Fanline's that may say what this one does, with the values that it takes. */
export const ownColumnFor = (header: string, kind: string): string | undefined =>
  OWN_COLUMNS.find(([shape, kinds]) => kinds.includes(kind) && shape.test(plain(header)))?.[2];

/** Whether a value lets its row be shown; undefined for a header that hides nothing. */
export function shownTestFor(header: string, kind: string): ((value: unknown) => boolean) | undefined {
  const textOf = (value: unknown): string =>
    typeof value === 'string' ? value.trim() : JSON.stringify(value ?? null);
  if (namesPlace(header, kind)) return (value) => /^(|null|\\N|\[\]|\{\})$/i.test(textOf(value));
  // A flattened export writes a nested field as `settings.locked`.
  const names = [plain(header), plain(header.slice(header.lastIndexOf('.') + 1))];
  const sort = SORTS.find(
    ({ header: shape, kinds }) => names.some((name) => shape.test(name)) && (kinds?.includes(kind) ?? true),
  );
  if (!sort || ABOUT_SOMETHING_ELSE.test(plain(header).replace(/account$/, ''))) return undefined;
  return (value) => sort.shows(textOf(value));
}

/** The first field of a cell's JSON object, or of an object in that, which may hide the row. */
export function findHidingField(
  cell: unknown,
  kind: string,
  levels = 2,
): [path: string, value: unknown] | undefined {
  const fields = levels > 0 && jsonIn(cell);
  for (const [name, value] of isObject(fields) ? Object.entries(fields) : []) {
    if (shownTestFor(name, kind)?.(value) === false) return [name, value];
    const inner = findHidingField(value, kind, levels - 1);
    if (inner) return [`${name}.${inner[0]}`, inner[1]];
  }
  return undefined;
}
