import type { Columns, Guard, Positions } from './header.ts';
import { atLine, isFilled, linesOf } from './lines.ts';
import { pick, type FileRow } from './row.ts';

export async function* jsonRows(text: AsyncIterable<string>, columns: Columns): AsyncGenerator<FileRow[]> {
  let last: { keys: string; positions: Positions; guard: Guard } | undefined;
  const layoutOf = (keys: string[], line: number): { positions: Positions; guard: Guard } => {
    if (last?.keys !== keys.join()) {
      const positions = atLine(line, () => columns.match(keys));
      last = { keys: keys.join(), positions, guard: columns.leaveOutOthers(keys, positions) };
    }
    return last;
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
    const { positions, guard } = layoutOf(Object.keys(object), line);
    // A post with media needs no text.
    const missing = columns.required.find((column) => !positions.has(column) && column !== 'text');
    if (missing)
      return { line, fault: `has no ${missing}; if it has another name, pass --columns ${missing}=KEY` };
    const values = Object.values(object);
    return { line, cells: pick(positions, values), fault: guard(values) ?? undefined };
  };
  for await (const { first, lines } of linesOf(text))
    yield lines.flatMap((source, index) => (isFilled(source) ? [toRow(source, first + index)] : []));
}
