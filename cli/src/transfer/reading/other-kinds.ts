// Lists of follows, blocks and mutes look alike. Imported as the wrong kind, one would do the opposite of what it says.
import { basename } from 'node:path';
import { UsageError } from '@fanline/platform';
import { TRANSFERS } from '../../features.ts';

export function checkFileName(path: string, kind: string): void {
  const name = basename(path).replace(/\.gz$/, '');
  const other = TRANSFERS.find((transfer) => transfer.name !== kind && transfer.signs?.file === name);
  if (other)
    throw new UsageError(
      `its name says that it is a list of ${other.name}; import it as ${other.name}, or rename it if it holds ${kind}`,
    );
}

/** `plainHeader` is the header in lower case and with no punctuation. */
export function checkUnreadHeader(header: string, plainHeader: string, kind: string): void {
  const other = TRANSFERS.find(
    (transfer) => transfer.name !== kind && transfer.signs?.headers.includes(plainHeader),
  );
  if (other)
    throw new UsageError(
      `its header has "${header}", so it is a list of ${other.name}; import it as ${other.name}, or pass --ignore-columns ${plainHeader} if it holds ${kind}`,
    );
}

const isAddress = (cell = ''): boolean => /^@?[^@\s]+@[^@\s]+$/.test(cell);

/** Mastodon exports a person's lists with no header, as the name of a list and then the address of a member. */
export function checkNotLists(rows: string[][]): void {
  if (
    rows.length > 0 &&
    rows.every(
      (row) => row.length === 2 && !isAddress(row[0]) && !/^\d+$/.test(row[0] ?? '') && isAddress(row[1]),
    )
  )
    throw new UsageError(
      "looks like Mastodon's export of lists, whose first column names a list and not an account; import it as lists with --as, or if both columns are accounts, name them by number with --columns",
    );
}
