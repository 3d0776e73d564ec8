import type { Columns, Positions } from './header.ts';
import { atLine, isFilled, linesOf } from './lines.ts';
import { pick, type FileRow } from './row.ts';

export async function* jsonRows(text: AsyncIterable<string>, columns: Columns): AsyncGenerator<FileRow[]> {
  let last: { keys: string; positions: Positions } | undefined;
  const positionsOf = (keys: string[], line: number): Positions => {
    if (last?.keys !== keys.join()) {
      last = { keys: keys.join(), positions: atLine(line, () => columns.match(keys)) };
      columns.noteUnread(keys, last.positions);
    }
    return last.positions;
  };
  const toRow = (source: string, line: number): FileRow => {
    let object: unknown;
    try {
      object = JSON.parse(source);
    } catch {
      return { line, fault: 'is not valid JSON; each line must hold one whole object' };
    }
    if (typeof object !== 'object' || object === null || Array.isArray(object))
      return { line, fault: 'is not a JSON object' };
    const positions = positionsOf(Object.keys(object), line);
    // A post with media needs no text.
    const missing = columns.required.find((column) => !positions.has(column) && column !== 'text');
    if (missing)
      return { line, fault: `has no ${missing}; if it has another name, pass --columns ${missing}=KEY` };
    return { line, cells: pick(positions, Object.values(object)) };
  };
  for await (const { first, lines } of linesOf(text))
    yield lines.flatMap((source, index) => (isFilled(source) ? [toRow(source, first + index)] : []));
}
