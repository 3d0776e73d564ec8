// A listing is an index of the posts under a name, such as a space's id or a tag. It is pulled at each read, however many
// follow it. As with authors, a short run of each name comes from memory, and longer ones only of those that may have more.
import { hash } from 'node:crypto';
import { batchOf, defineLoader, FREE_PROBES, keptInMemory, sizedRead, WORK } from '@fanline/platform';
import type { Context, RowName, SharedRows } from '@fanline/platform';
import { BOTTOM, isNewer, TOP, type PostKey } from '../hydration/key.ts';
import { LONG_RUN, SHORT_RUN } from './authors.ts';
import { WHOLE_FEED } from './filter.ts';
import { defineRunReads, type ListingIndex, type Run } from './listing-runs.ts';
import { NewestKeys } from './newest-keys.ts';
import type { Entries, Wanted } from './range.ts';

export interface Listing<Name> {
  /** The newest entries under any of the names. `more` are entries that the index may lack. */
  newest(context: Context, names: Name[], wanted: Wanted, more?: PostKey[]): Promise<Entries | null>;
  /** A write that adds or removes an entry under the name must put this in the journal. */
  nameOf(name: Name): RowName;
}

/** Gives the names of the runs that may go on with more for the page. One that is shorter than `depth` is all that there is. */
function take<Name>(
  newest: NewestKeys,
  { range: { before }, filter: { kinds } }: Wanted,
  runs: (Run<Name> | null)[],
  depth: number,
): Name[] {
  let lowId = newest.cutoff.id;
  for (const run of runs)
    for (const key of run?.keys ?? []) {
      if (key.id < lowId) break;
      if (!isNewer(before, key) || (kinds && key.kind !== undefined && !kinds.includes(key.kind))) continue;
      newest.add(key);
      lowId = newest.cutoff.id;
    }
  const [open, { cutoff }] = [[] as Name[], newest];
  for (const run of runs) if (run && isNewer(run.keys[depth - 1] ?? BOTTOM, cutoff)) open.push(run.name);
  return open;
}

export function defineListing<Name extends bigint | string>(index: ListingIndex): Listing<Name> {
  const readRuns = defineRunReads<Name>(index);

  const standIn =
    index.type === 'text' ? (name: Name): string => hash('sha256', String(name), 'base64url') : undefined;
  function defineTopRuns(limit: number): SharedRows<Name, Run<Name>> {
    const top = { range: { before: TOP, oldest: BOTTOM }, limit, filter: WHOLE_FEED };
    const loader = defineLoader<Name, Run<Name>>({
      fetch: (db, names) => readRuns(db, names, top),
      keyOf: ({ name }) => name,
    });
    return keptInMemory(index.table, loader, WORK.row + limit * WORK.probe, standIn);
  }
  const [shortRuns, longRuns] = [defineTopRuns(SHORT_RUN), defineTopRuns(LONG_RUN)];

  return {
    nameOf: (name) => shortRuns.nameOf(name),
    async newest(context, names, wanted, more = []) {
      const { range, limit, filter } = wanted;
      const { before } = range;
      const newest = new NewestKeys(limit, range.oldest);
      for (const key of more) if (isNewer(before, key)) newest.add(key);
      let open = names;
      if (open.length * SHORT_RUN >= limit)
        open = take(newest, wanted, await shortRuns.many(context, open), SHORT_RUN);
      if (open.length > 0 && open.length <= limit)
        open = take(newest, wanted, await longRuns.many(context, open), LONG_RUN);

      for (let depth = 0; open.length > 0 && depth < limit;) {
        depth = Math.min(limit, Math.max(8 * depth, Math.ceil((2 * limit) / open.length)));
        const [some, within] = [open, { range: { before, oldest: newest.cutoff }, limit: depth, filter }];
        const hidden = (await wanted.hiddenGroups?.all()) ?? [];
        if (!context.budget.spendProbes('feeds', some.length * depth)) return null;
        // Nobody knows beforehand how many rows the hidden groups have.
        const probes = Math.max(some.length, hidden.length > 0 ? FREE_PROBES : 0);
        const runs = await sizedRead(context, probes, () =>
          readRuns(context.platform.db, some, within, hidden),
        );
        context.budget.meter.countKeys(some.length * depth);
        open = take(newest, wanted, runs, depth);
      }
      return batchOf(newest.keys, limit);
    },
  };
}
