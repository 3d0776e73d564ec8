// The app's own data: a JSON object that Fanline stores and gives back, and never reads.
import { badInput } from './errors.ts';

const MOST_BYTES = 8192;
const MOST_LEVELS = 16;

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

export const isDeeperThan = (value: unknown, levels: number): boolean =>
  isNested(value) && (levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1)));

// Parsing has already rounded a whole number of 16 to 21 digits, such as a 64-bit id, and made a huge one infinite.
const hasLostDigits = (value: unknown): boolean =>
  typeof value === 'number'
    ? !Number.isFinite(value) || (Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21)
    : isNested(value) && Object.values(value).some(hasLostDigits);

/** Returns the text to store. A `text` column keeps all of it, while `jsonb` refuses U+0000 and lone surrogates. */
export function checkData(field: string, value: unknown): string {
  if (!isNested(value) || Array.isArray(value)) throw badInput(field, 'must be a JSON object');
  if (isDeeperThan(value, MOST_LEVELS)) throw badInput(field, `may be at most ${MOST_LEVELS} levels deep`);
  if (hasLostDigits(value))
    throw badInput(field, 'holds a number too long to keep exactly; send it as a string');
  const text = JSON.stringify(value);
  if (Buffer.byteLength(text) > MOST_BYTES)
    throw badInput(field, `may be at most ${MOST_BYTES} bytes as JSON`);
  return text;
}
