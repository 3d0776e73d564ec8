// Turns the objects of a JSON file into rows.
import { UsageError } from '@fanline/platform';
import { isObject, valueAt, type JsonObject } from '../cells.ts';
import type { FileRow, RowReader } from '../row.ts';
import type { Columns } from './header.ts';
import type { JsonValue } from './json-values.ts';
import { atLine } from './lines.ts';
import { plainValue } from './typed-values.ts';

/** A row that has been made from an object in another service's shape. */
export interface Converted {
  row: JsonObject;
  fault?: string;
  /** The row is left out by rule, and counted under these words. */
  skipped?: string;
}

/** Removes the field at a path, and each object on the way that is null or is left empty. */
function removeAt(object: JsonObject, [key = '', ...rest]: string[]): void {
  const inner = Object.hasOwn(object, key) ? object[key] : undefined;
  if (rest.length > 0 && isObject(inner)) removeAt(inner, rest);
  if (rest.length === 0 || inner === null || (isObject(inner) && Object.keys(inner).length === 0))
    delete object[key];
}

/** A copy in which the value at each dotted path has moved to the top, with the path as its key. */
function withPathsLifted(row: JsonObject, paths: string[]): JsonObject {
  const copy = structuredClone(row);
  for (const path of paths.filter((key) => !(key in row))) {
    copy[path] = valueAt(row, path) ?? null;
    // Left in place, it would count as a field that is not read.
    removeAt(copy, path.split('.'));
  }
  return copy;
}

function lackOf(column: string, row: JsonObject): string {
  const holdsRows = (value: unknown): boolean =>
    typeof value === 'object' && value !== null && isObject(Object.values(value)[0]);
  const key = Object.keys(row).find((name) => holdsRows(row[name]));
  const hint = key === undefined ? '' : `, and if the rows are under "${key}", pass --rows ${key}`;
  return `has no ${column}; if it has another name, pass --columns ${column}=KEY${hint}`;
}

/** A path counts as there if it ends early at a null, as `parent.id` does in a post that answers none. */
const hasPath = (row: JsonObject, path: string): boolean =>
  path in row ||
  valueAt(row, path) !== undefined ||
  [...path.matchAll(/\./g)].some(({ index }) => valueAt(row, path.slice(0, index)) === null);

interface JsonOptions {
  convert?: (item: JsonObject) => Converted[];
  isExport: boolean;
  /** A file of rejected rows is part of another, so it may lack a key that `--columns` names. */
  isRejects: boolean;
}

export async function* jsonRows(
  batches: AsyncIterable<JsonValue[]>,
  columns: Columns,
  { convert, isExport, isRejects }: JsonOptions,
): AsyncGenerator<FileRow[]> {
  const { paths } = columns;
  let last: { keys: string; read?: RowReader; missing?: string } | undefined;
  // Any row may lack a key. If all do it is misspelt, and its column, such as `is_private`, would be left empty.
  const unseen = new Map(isRejects ? [] : columns.named);
  const readObject = (given: JsonObject, line: number): FileRow => {
    for (const [column, key] of unseen) if (hasPath(given, key)) unseen.delete(column);
    const row = paths.length > 0 ? withPathsLifted(given, paths) : given;
    const keys = Object.keys(row);
    if (last?.keys !== keys.join()) {
      const positions = atLine(line, () => columns.match(keys));
      for (const [column, key] of unseen)
        if (positions.has(column) && !paths.includes(key)) unseen.delete(column);
      // A post with media needs no text.
      const missing = columns.required.find((column) => !positions.has(column) && column !== 'text');
      last = { keys: keys.join(), read: missing ? undefined : columns.readerOf(keys, positions), missing };
    }
    if (!last.read) return { line, fault: lackOf(String(last.missing), row) };
    return last.read(isExport ? Object.values(row) : Object.values(row).map(plainValue), line);
  };
  const toRows = ({ line, value, text }: JsonValue): FileRow[] => {
    if (value === undefined)
      return [{ line, source: text, fault: 'is not valid JSON; each line must hold one whole object' }];
    if (!isObject(value))
      return [
        {
          line,
          source: { value },
          fault: 'is not a JSON object; to read bare values or arrays, pass --rows and --columns',
        },
      ];
    return (convert?.(value) ?? [{ row: value }]).map(({ row, fault, skipped }) => {
      if (skipped) return { line, skipped };
      const read = fault === undefined ? readObject(row, line) : { line, fault };
      read.source = row === value ? (text ?? row) : row;
      return read;
    });
  };
  for await (const values of batches) yield values.flatMap(toRows);
  if (last && unseen.size > 0)
    throw new UsageError(
      `no row has ${[...unseen.values()].join(' or ')}; mend --columns, or take that pair out`,
    );
}
