// A listing is an index of the posts under a name, such as a space's id or a tag. It is pulled at each read, however many
// follow it. As with authors, a short run of each name comes from memory, and longer ones only of those that may have more.
import { hash } from 'node:crypto';
import { batchOf, defineLoader, defineRead, keptInMemory, sizedRead, WORK } from '@fanline/platform';
import type { Context, Database, RowName, SharedRows } from '@fanline/platform';
import { BOTTOM, isNewer, TOP, type PostKey } from '../hydration/key.ts';
import { LONG_RUN, SHORT_RUN } from './authors.ts';
import { WHOLE_FEED } from './filter.ts';
import { NewestKeys } from './newest-keys.ts';
import { WANTED_TYPES, wantedValues, type Entries, type Wanted } from './range.ts';

const FEW_NAMES = 8;

interface Run<Name> {
  name: Name;
  /** Newest first. */
  keys: PostKey[];
}

export interface Listing<Name> {
  /** The newest entries under any of the names. `more` are entries that the index may lack. */
  newest(context: Context, names: Name[], wanted: Wanted, more?: PostKey[]): Promise<Entries | null>;
  /** A write that adds or removes an entry under the name must put this in the journal. */
  nameOf(name: Name): RowName;
}

/** Gives the names of the runs that may go on with more for the page. One that is shorter than `depth` is all that there is. */
function take<Name>(newest: NewestKeys, before: PostKey, runs: (Run<Name> | null)[], depth: number): Name[] {
  let lowId = newest.cutoff.id;
  for (const run of runs)
    for (const key of run?.keys ?? []) {
      if (key.id < lowId) break;
      if (!isNewer(before, key)) continue;
      newest.add(key);
      lowId = newest.cutoff.id;
    }
  const [open, { cutoff }] = [[] as Name[], newest];
  for (const run of runs) if (run && isNewer(run.keys[depth - 1] ?? BOTTOM, cutoff)) open.push(run.name);
  return open;
}

/** `where` picks the rows of `:name`, which need an index on their `post_id, author_id`. A name that is an id owns its rows. */
export function defineListing<Name extends bigint | string>(
  table: string,
  type: Name extends bigint ? 'bigint' : 'text',
  where: string,
): Listing<Name> {
  const text = `SELECT post_id AS id, author_id AS "authorId" FROM ${table} WHERE ${where}
    AND (post_id, author_id) < (:beforeId, :beforeAuthorId) AND (post_id, author_id) >= (:oldestId, :oldestAuthorId)
    ORDER BY post_id DESC, author_id DESC LIMIT :limit`;
  const readOne = defineRead<PostKey>({
    name: `list-${table}`,
    types: { name: type, ...WANTED_TYPES },
    text,
    ofEach: type === 'bigint' ? true : undefined,
    mostCalls: 250,
  });
  const readMany = defineRead<PostKey & { at: number }>({
    name: `list-${table}-of-many`,
    types: { names: `${type}[]`, ...WANTED_TYPES },
    text: `SELECT at::int - 1 AS at, run.* FROM unnest(:names) WITH ORDINALITY AS given (name, at),
      LATERAL (${text.replaceAll(':name', 'given.name')}) AS run`,
    mostCalls: 1,
  });

  /** A call for each name can share a statement with other requests, and Citus can route it. One call for many costs far less. */
  async function readRuns(db: Database, names: readonly Name[], wanted: Wanted): Promise<Run<Name>[]> {
    if (!db.isPlain || names.length <= FEW_NAMES)
      return Promise.all(
        names.map(async (name) => ({ name, keys: await readOne(db, wantedValues(wanted, { name })) })),
      );
    const runs = names.map((name): Run<Name> => ({ name, keys: [] }));
    for (const { at, id, authorId } of await readMany(
      db,
      wantedValues(wanted, { names: [...names] as string[] | bigint[] }),
    ))
      runs[at]?.keys.push({ id, authorId });
    return runs;
  }

  const standIn =
    type === 'text' ? (name: Name): string => hash('sha256', String(name), 'base64url') : undefined;
  function defineTopRuns(limit: number): SharedRows<Name, Run<Name>> {
    const top = { range: { before: TOP, oldest: BOTTOM }, limit, filter: WHOLE_FEED };
    const loader = defineLoader<Name, Run<Name>>({
      fetch: (db, names) => readRuns(db, names, top),
      keyOf: ({ name }) => name,
    });
    return keptInMemory(table, loader, WORK.row + limit * WORK.probe, standIn);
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
        open = take(newest, before, await shortRuns.many(context, open), SHORT_RUN);
      if (open.length > 0 && open.length <= limit)
        open = take(newest, before, await longRuns.many(context, open), LONG_RUN);

      for (let depth = 0; open.length > 0 && depth < limit;) {
        depth = Math.min(limit, Math.max(8 * depth, Math.ceil((2 * limit) / open.length)));
        const [some, within] = [open, { range: { before, oldest: newest.cutoff }, limit: depth, filter }];
        if (!context.budget.spendProbes('feeds', some.length * depth)) return null;
        const runs = await sizedRead(context, some.length, () => readRuns(context.platform.db, some, within));
        context.budget.meter.countKeys(some.length * depth);
        open = take(newest, before, runs, depth);
      }
      return batchOf(newest.keys, limit);
    },
  };
}
