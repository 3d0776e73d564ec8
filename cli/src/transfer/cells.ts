// One cell's value as the type that its column needs. Cells come as text from CSV and as any value from JSON.
import { MAX_SUBJECT_LENGTH, RowFault, textFault } from '@fanline/platform';

/** A row that could mean two things. It stops the import even with --skip-invalid, since its neighbours would be guesses. */
export class Ambiguity extends RowFault {}

export interface CellOptions {
  /** For an export: names are taken as they are. */
  exact?: boolean;
  dateOrder?: 'dmy' | 'mdy';
  timeUnit?: 's' | 'ms';
  utcOffset?: string;
}

// 1.2E+17, 1001.0 and 1,001 would each become an account of their own, beside the one that was meant.
const REWRITTEN_NUMBER = /^(\d[.,]\d+E\+\d+|\d+\.0+|\d{1,3}([,.\s]\d{3})+)$/i;
export const SPREADSHEET_ERROR = /^(#(N\/A|REF!|VALUE!|NUM!|DIV\/0!|NAME\?)|NaN$)/;

export const quote = (value: unknown): string => JSON.stringify(value).slice(0, 60);

export function toText(column: string, value: unknown): string {
  if (typeof value === 'string') return value;
  if (Number.isSafeInteger(value)) return String(value);
  throw new RowFault(
    `${column} must be text${typeof value === 'number' ? '; a number this long has lost digits, so put it in quotes' : ''}`,
  );
}

export function toName(column: string, value: unknown, { exact }: CellOptions): string {
  const name = exact ? toText(column, value) : toText(column, value).trim().replace(/^@/, '');
  const fault = name === '' ? 'is empty' : textFault(name, MAX_SUBJECT_LENGTH);
  if (fault) throw new RowFault(`${column} ${fault}`);
  if (exact) return name;
  if (name.includes('\n')) throw new RowFault(`${column} holds a line break; is a quote left open?`);
  if (REWRITTEN_NUMBER.test(name))
    throw new RowFault(
      `${column} ${name} is a number that a spreadsheet has rounded or formatted; export the column as text`,
    );
  if (SPREADSHEET_ERROR.test(name)) throw new RowFault(`${column} is the spreadsheet error ${name}`);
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

export const toBoolean = (column: string, value: unknown): boolean =>
  toChoice(
    column,
    value,
    [
      [/^(true|t|yes|y|1)$/i, true],
      [/^(false|f|no|n|0)$/i, false],
    ],
    'true or false',
  );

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
