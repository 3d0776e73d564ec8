// A Matrix Market file is an edge list below a banner and a line with the matrix's size.
import { UsageError } from '@fanline/platform';
import { pick } from '../row.ts';
import type { Columns } from './header.ts';
import { splitRow, type Layout } from './layout.ts';
import { isFilled } from './lines.ts';

// Some collections write the banner with one percent sign.
const BANNER = /^%+MatrixMarket\s+matrix\s+(\w+)\s+\w+\s+([\w-]+)/i;

/** Null for any other file. */
export function matrixLayout(lines: string[], columns: Columns): Layout | null {
  const [, form, symmetry = ''] = BANNER.exec(lines[0]?.toLowerCase() ?? '') ?? [];
  if (!form) return null;
  if (form !== 'coordinate' || !columns.kind.isPair)
    throw new UsageError(
      'line 1: only a Matrix Market file in the coordinate form can be read, and only as pairs of accounts',
    );
  const sizeAt = lines.findIndex(isFilled);
  const [height, width, entries] = splitRow(lines[sizeAt] ?? '', ' ');
  if (entries !== undefined && height !== width)
    throw new UsageError(
      `line ${sizeAt + 1}: the matrix is ${height} by ${width}, so its rows and columns are not the same accounts`,
    );
  const isMutual = symmetry === 'symmetric' || symmetry === 'hermitian';
  const positions = columns.withoutHeader();
  return {
    separator: ' ',
    // Some collections have made the size a comment.
    skippedLines: entries === undefined ? 0 : sizeAt + 1,
    header: null,
    positions,
    rows: entries === undefined ? undefined : Number(entries),
    // A file of rejected rows has no banner, so each row says what the banner and its value did.
    sourceHeader: [...positions.keys(), 'type', 'weight'],
    read(values, line) {
      const isTie = !(Number(values[2]) <= 0);
      const cells = pick(positions, values);
      const fault = `has the value ${values[2] as string}, which may mean no tie or a hostile one`;
      return {
        line,
        cells,
        isMutual,
        fault: isTie ? undefined : fault,
        source: [
          ...(Object.values(cells) as (string | undefined)[]).map((cell) => cell ?? ''),
          isMutual ? 'Undirected' : 'Directed',
          (values[2] as string | undefined) ?? '',
        ],
      };
    },
  };
}
