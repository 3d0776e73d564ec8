// One cell's value as the type that its column needs. Cells come as text from CSV and as any value from JSON.
import { MAX_SUBJECT_LENGTH, RowFault, textFault } from '@fanline/platform';

/** A row that could mean two things. It stops the import even with --skip-invalid, since its neighbours would be guesses. */
export class Ambiguity extends RowFault {}

export interface CellOptions {
  /** In an export, every cell is taken as it is. */
  isExport?: boolean;
  /** Names that look like damage, such as `n/a`, are real subjects. */
  oddNames?: boolean;
  dateOrder?: 'dmy' | 'mdy';
  timeUnit?: 's' | 'ms';
  utcOffset?: string;
}

export const SPREADSHEET_ERROR = /^(#(N\/A|REF!|VALUE!|NUM!|DIV\/0!|NAME\?)|NaN$)/;

export const ROUNDED = /^(\d+[.,]\d+E[+-]?\d+|\d+E\+\d+)$/i;
export const IS_FORMATTED =
  'is a number that a spreadsheet has rounded or formatted; export the column as text';

// Each of these would become an account of its own, beside the one that was meant.
const DAMAGED_NAMES: [RegExp, string][] = [
  [ROUNDED, IS_FORMATTED],
  [/^(\d+\.0+|\d{1,3}([,.\s]\d{3})+)$/, IS_FORMATTED],
  [SPREADSHEET_ERROR, 'is a spreadsheet error'],
  [/^(n\/a|n\.a\.|[(<]?null[)>]?|undefined|<na>|\(blank\)|[-–—?.=+*]+)$/i, 'stands for no value'],
  [/^(None|NA|-?Infinity|-?inf)$/, 'stands for no value'],
  [/^(Totals?|TOTAL|Grand [Tt]otal|Sum)$/, 'is the label of a total'],
  [/^[\d０-９]+$/, 'has full-width digits'],
  // A GUID may be in braces, and a directory's name for a person has commas and equals signs.
  [
    /^(?!\{[\da-f]{8}-[\da-f-]{27}\}$)[[{(]|^[^=]*[,;][^=]*$|^\d+([ |]+\d+)+$/i,
    'is a list or an object; write one account to a row',
  ],
];

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The value at a dotted path, in which a number is a place in an array. */
export const valueAt = (value: unknown, path: string): unknown =>
  path
    .split('.')
    .reduce(
      (inner, key) => (Object.hasOwn(Object(inner), key) ? (inner as JsonObject)[key] : undefined),
      value,
    );

/** The object or array that a cell holds as text, or else the cell itself. */
export function jsonIn(cell: unknown): unknown {
  try {
    return typeof cell === 'string' && /^[[{]/.test(cell) ? JSON.parse(cell) : cell;
  } catch {
    return cell;
  }
}

const NO_VALUE = new Set<unknown>([undefined, null, '', '\\N', 'NULL']);

export const isAbsent = (value: unknown): boolean => NO_VALUE.has(value);

export const quote = (value: unknown): string => JSON.stringify(value).slice(0, 60);

export function toText(column: string, value: unknown): string {
  if (typeof value === 'string') return value;
  if (Number.isSafeInteger(value)) return String(value);
  throw new RowFault(
    `${column} must be text${typeof value === 'number' ? '; a number this long has lost digits, so put it in quotes' : ''}`,
  );
}

/** An id of the app's own. `mongoexport` writes one into CSV as `ObjectId(…)`. */
export const toKey = (text: string): string =>
  text.endsWith(')') ? text.replace(/^ObjectId\("?([\da-f]{24})"?\)$/, '$1') : text;

export function toName(column: string, value: unknown, { isExport, oddNames }: CellOptions): string {
  const name = isExport ? toText(column, value) : toKey(toText(column, value).trim().replace(/^@/, ''));
  const fault = name === '' ? 'is empty' : textFault(name, MAX_SUBJECT_LENGTH);
  if (fault) throw new RowFault(`${column} ${fault}`);
  if (isExport) return name;
  if (name.includes('\n')) throw new RowFault(`${column} holds a line break; is a quote left open?`);
  // Most names are plain numbers, and need no more looking at.
  const damage =
    oddNames || /^\d+$/.test(name) ? undefined : DAMAGED_NAMES.find(([shape]) => shape.test(name));
  if (damage)
    throw new RowFault(`${column} ${quote(name)} ${damage[1]} (if it is a real subject, pass --odd-names)`);
  return name;
}

export function toChoice<Value>(
  column: string,
  value: unknown,
  choices: [RegExp, Value][],
  expected: string,
): Value {
  const text = typeof value === 'boolean' ? String(value) : toText(column, value).trim();
  const choice = choices.find(([pattern]) => pattern.test(text));
  if (!choice) throw new RowFault(`${column} must be ${expected}, not ${quote(value)}`);
  return choice[1];
}

export const BOOLEANS: [RegExp, boolean][] = [
  [/^(true|t|yes|y|1)$/i, true],
  [/^(false|f|no|n|0)$/i, false],
];

/** A JSON array, a Postgres array, or ids between spaces, commas, semicolons or bars. */
export function toList(column: string, value: unknown): string[] {
  if (Array.isArray(value)) return value.map((item) => toText(column, item));
  const text = toText(column, value).trim();
  if (text.startsWith('{') && text.endsWith('}')) {
    const items = text.slice(1, -1).matchAll(/"((?:[^"\\]|\\.)*)"|[^,\s][^,]*/g);
    return [...items].map(([bare, quoted]) => quoted?.replaceAll(/\\(.)/g, '$1') ?? bare.trim());
  }
  if (!text.startsWith('[')) return text.split(/[\s,;|]+/).filter(Boolean);
  try {
    return toList(column, JSON.parse(text));
  } catch {
    throw new RowFault(`${column} is not a JSON array of text`);
  }
}
