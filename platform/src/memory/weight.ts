// How much room a row takes, with what has been worked out from it.
import { oncePer } from '../process/once-per.ts';

/** An estimate for V8. It counts two bytes for a character, which leaves room for a small row's notes. */
export function bytesOf(value: unknown): number {
  if (typeof value === 'string') return 24 + 2 * value.length;
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? 32 : 8;
  if (value instanceof Map) return 200 + 40 * value.size;
  if (ArrayBuffer.isView(value)) return 200 + value.byteLength;
  let bytes = 64;
  for (const part of Object.values(value)) bytes += bytesOf(part);
  return bytes;
}

/** For each large row in memory, the function that adds to its weight. */
export const weighers = new WeakMap<object, (bytes: number) => void>();

/** As `oncePer`, for a note on a shared row that grows with the row's text. The memory counts a large row's notes. */
export const notedOnRow = <Row extends object, Note>(create: (row: Row) => Note): ((row: Row) => Note) =>
  oncePer((row) => {
    const note = create(row);
    weighers.get(row)?.(bytesOf(note));
    return note;
  });
