// The app's own data: a JSON object that Fanline stores and gives back, and never reads.
import { badInput } from '../errors/errors.ts';
import { oncePer } from '../process/once-per.ts';

const MOST_BYTES = 8192;
const MOST_LEVELS = 16;

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

export const isDeeperThan = (value: unknown, levels: number): boolean =>
  isNested(value) && (levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1)));

/** Parsing has already rounded a long whole number, such as a 64-bit id, and made a huge one infinite. 6.02e23 is exact enough. */
const hasLostDigits = (number: number): boolean =>
  Math.abs(number) > Number.MAX_SAFE_INTEGER && !/^-?\d(\.\d{1,14})?e\+\d+$/.test(String(number));

function faultIn(value: unknown): string | undefined {
  if (typeof value === 'number' && hasLostDigits(value))
    return 'holds a number too long to keep exactly; send it as a string';
  if (!isNested(value)) return undefined;
  // A client that merges the object into another could have its prototype replaced.
  if (Object.hasOwn(value, '__proto__')) return 'may not have the key __proto__';
  return Object.values(value).map(faultIn).find(Boolean);
}

/** Returns the text to store. A `text` column keeps all of it, while `jsonb` refuses U+0000 and lone surrogates. */
export function checkData(field: string, value: unknown, mostBytes = MOST_BYTES): string {
  if (!isNested(value) || Array.isArray(value)) throw badInput(field, 'must be a JSON object');
  if (isDeeperThan(value, MOST_LEVELS)) throw badInput(field, `may be at most ${MOST_LEVELS} levels deep`);
  const fault = faultIn(value);
  if (fault) throw badInput(field, fault);
  const text = JSON.stringify(value);
  if (Buffer.byteLength(text) > mostBytes) throw badInput(field, `may be at most ${mostBytes} bytes as JSON`);
  return text;
}

/** The values that a table of fields names, as the API has them. JSON is stored as text. */
export const contentOf = <Row>(
  fields: [keyof Row, { type: string }][],
  row: Partial<Row>,
): Record<string, unknown> =>
  Object.fromEntries(
    fields.map(([name, { type }]) => [
      name,
      type === 'json' ? parsedOrNull(row[name] as string) : (row[name] ?? null),
    ]),
  );

export const parsedOrNull = (json?: string | null): unknown => JSON.parse(json ?? 'null');

/** Makes the resolver of a field that is stored as text. Aliases may ask for it a hundred times, so it is parsed once. */
export function jsonIn<Name extends string>(name: Name): (row: Record<Name, string | null>) => unknown {
  const parseOnce = oncePer((row: Record<Name, string | null>) => parsedOrNull(row[name]));
  return (row) => (row[name] === null ? null : parseOnce(row));
}
