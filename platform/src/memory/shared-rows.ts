// A shared row is the same for every reader, as a post or a count is. Queries take it from the process's memory. A write
// never decides by it.
import { perRequest, type Context } from '../graphql/context.ts';
import type { Loader } from '../graphql/loader.ts';
import { upToDate, type Platform } from '../platform.ts';
import { loadLacking } from '../process/batch.ts';
import { oncePer } from '../process/once-per.ts';
import type { RowName } from './journal.ts';
import type { Key, Memory } from './memory.ts';
import { watchMemory } from './metrics.ts';
import { JournalReader } from './reader.ts';
import type { Watch } from './watch.ts';

export interface SharedRows<Id, Value> extends Loader<Id, Value> {
  /** A write that adds, changes or deletes a row must put this in the journal, unless the row is hidden for good already. */
  nameOf(key: Id): RowName;
}

export const readerOf = oncePer((platform: Platform) => {
  const reader = new JournalReader(platform);
  watchMemory(reader.memory, platform.metrics);
  return reader;
});

/**
 * Gives the memory once it is no older than this moment. A query needs that once. It needs it again only if its next
 * rows must be no older than something else that it has read.
 */
export const catchUp = ({ isQuery, platform }: Context): Promise<Memory | null> | null =>
  isQuery && platform.config.MEMORY_MB > 0 ? readerOf(platform).catchUp() : null;

const memoryFor = perRequest(catchUp);

/** Null if the memory cannot be used. */
export const startWatch = async (context: Context): Promise<Watch | null> =>
  (await memoryFor(context))?.startWatch() ?? null;

/** Whether each watch has heard of all the changes from before this request. */
export const areWatchesCurrent = async (context: Context): Promise<boolean> =>
  (await memoryFor(context)) !== null;

/** The loader, with its rows kept between requests. That a row does not exist is kept too. Nobody may change a row that it gives. */
export function keptInMemory<Id extends Key, Value>(
  topic: string,
  loader: Loader<Id, Value>,
  /** What the caller is charged for loading one, if that is more than a row of a page. */
  workOfLoad = 0,
  /** For keys that people have written: what stands for one in the journal, which an erasure does not reach. */
  standIn?: (key: Id) => string,
): SharedRows<Id, Value> {
  const shelfIn = oncePer((memory: Memory) => memory.newShelf(topic));

  function withinBounds(
    { budget }: Context,
    keys: Id[],
    load: (some: Id[]) => Promise<(Value | null)[]>,
  ): Promise<(Value | null)[]> {
    const { longTexts } = budget.meter;
    return longTexts?.topic === topic ? longTexts.load(keys, load) : load(keys);
  }

  async function many(context: Context, keys: Id[]): Promise<(Value | null)[]> {
    const names: Key[] = standIn ? keys.map(standIn) : keys;
    context.liveWatch?.add(topic, names);
    const memory = await memoryFor(context);
    if (!memory) return withinBounds(context, keys, (some) => loader.many(context, some));
    context.budget.meter.countKeys(keys.length);
    context.watch?.add(topic, names);
    const shelf = shelfIn(memory);
    const values = memory.get(shelf, names) as (Value | null | undefined)[];
    if (!values.includes(undefined)) return values as (Value | null)[];
    const lacking = keys.filter((_key, at) => values[at] === undefined);
    context.budget.meter.charge(lacking.length * workOfLoad);
    // The query's own replica may lack a change whose entry has been read since the query began.
    const load = (): Promise<(Value | null)[]> =>
      withinBounds(context, lacking, async (some) =>
        loader.freshMany(await upToDate(context.platform), some),
      );
    return loadLacking(
      values,
      (value) => value,
      () => memory.keep(shelf, standIn ? lacking.map(standIn) : lacking, load),
    );
  }

  return Object.assign(async (context: Context, key: Id) => (await many(context, [key]))[0] ?? null, {
    many,
    fresh: loader.fresh,
    freshMany: loader.freshMany,
    nameOf: (key: Id): RowName => `${topic} ${standIn?.(key) ?? key}`,
  });
}
