// Moves an association's counts, in the transaction in which links enter or leave its index.
import type { Transaction } from '../postgres/database.ts';
import type { Association, Link } from './association.ts';
import { addToCounts } from './counts.ts';
import { byDay, dayOf } from './days.ts';

type IndexRow = Pick<Link, 'target' | 'state' | 'since'>;

export async function moveCounts(
  association: Association,
  tx: Transaction,
  { entered = [], left }: { entered?: IndexRow[]; left: IndexRow[] },
): Promise<void> {
  const amountsBy = (keyOf: (row: IndexRow) => string): Map<string, number> => {
    const amounts = new Map<string, number>();
    const add = (rows: IndexRow[], amount: number): void => {
      for (const key of rows.filter(({ state }) => state === association.counted).map(keyOf))
        amounts.set(key, (amounts.get(key) ?? 0) + amount);
    };
    add(entered, 1);
    add(left, -1);
    return amounts;
  };
  await addToCounts(
    association,
    tx,
    amountsBy(({ target }) => target),
  );
  if (association.tables.days)
    await addToCounts(
      byDay(association),
      tx,
      amountsBy(({ target, since }) => `${target}:${dayOf(since ?? new Date(0))}`),
    );
}
