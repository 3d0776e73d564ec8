// MongoDB and Firestore wrap what JSON cannot say in an object, as in {"$oid": "…"}. This gives the plain value.
import { isObject, type JsonObject } from '../cells.ts';

const toIso = (ms: number): string | number => new Date(ms).toJSON() ?? ms;
const lastPart = (path: unknown): unknown => String(path).split('/').at(-1);

function toUuid({ base64, subType }: JsonObject): string | undefined {
  const hex = Buffer.from(String(base64), 'base64').toString('hex');
  return subType === '04' ? hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : undefined;
}

function fromMongoDate(inner: unknown): unknown {
  const time = plainValue(inner);
  return /^-?\d+$/.test(String(time)) ? toIso(Number(time)) : time;
}

const AS_IT_IS = ['$oid', '$numberLong', 'stringValue', 'integerValue', 'booleanValue', 'timestampValue'];
const AS_NUMBER = ['$numberInt', '$numberDouble', '$numberDecimal', 'doubleValue'];

/** By the wrapper's keys, in order. Undefined leaves the value wrapped. */
const UNWRAP = new Map<string, (inner: unknown, whole: JsonObject) => unknown>([
  ...AS_IT_IS.map((key) => [key, (inner: unknown) => inner] as const),
  ...AS_NUMBER.map((key) => [key, (inner: unknown) => Number(inner)] as const),
  ['$date', fromMongoDate],
  ['$binary', (inner) => (isObject(inner) ? toUuid(inner) : undefined)],
  ['nullValue', () => null],
  ['referenceValue', lastPart],
  [
    '_nanoseconds,_seconds',
    (_, time) => toIso(Number(time._seconds) * 1e3 + Number(time._nanoseconds) / 1e6),
  ],
  [
    '__datatype__,value',
    (type, { value }) => (type === 'documentReference' ? lastPart(value) : plainValue(value)),
  ],
]);

export function plainValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => (isObject(item) ? plainValue(item) : item));
  if (!isObject(value)) return value;
  const keys = Object.keys(value).toSorted();
  const plain = UNWRAP.get(keys.join())?.(value[String(keys[0])], value);
  return plain === undefined ? value : plain;
}
