// The accounts that have marked a post last. Quiet reactions and votes do not count.
import { byKeys, defineLoader, keptInMemory, oncePer, partsOf, toColumns } from '@fanline/platform';
import type { Config, Context, Statement } from '@fanline/platform';
import { MARKED, MARKS, signalsOf } from './association.ts';

export const MOST_MARKERS = 50;

/** Latest first, and each account once. */
export interface Markers {
  /** The post's `keyText`. */
  name: string;
  userIds: bigint[];
  timesMs: number[];
}

const usedKinds = byKeys(
  'kinds',
  'DISTINCT author_id, post_id, kind',
  'marker_counts',
  { author_id: 'bigint', post_id: 'bigint' },
  'AND kind = ANY($3::text[])',
);

/** A row for each kind of each post. A marker is a time and an account with a space between them. */
const latestSql = (kindsSql = ''): string =>
  `SELECT used.author_id::text || ':' || used.post_id::text AS name, list FROM (${kindsSql}) AS used, LATERAL (
    SELECT string_agg((extract(epoch FROM since) * 1000)::bigint::text || ' ' || user_id::text, ',') AS list FROM (
      SELECT since, user_id FROM markers WHERE author_id = used.author_id AND post_id = used.post_id AND kind = used.kind AND state = ${MARKED}
      ORDER BY since DESC LIMIT ${MOST_MARKERS}) AS latest
  ) AS of_kind WHERE list IS NOT NULL`;

const readLatest: Statement<{ name: string; list: string }> = {
  name: 'read-latest-markers',
  text: latestSql(usedKinds.text),
  sharded: latestSql(usedKinds.sharded),
};

function toMarkers([name, lists]: [string, string[]]): Markers {
  const all = lists.flatMap((list) => list.split(',').map((marker) => marker.split(' ')));
  const times = new Map<bigint, number>();
  for (const [sinceMs, id = ''] of all.toSorted((a, b) => Number(b[0]) - Number(a[0])))
    if (times.size < MOST_MARKERS && !times.has(BigInt(id))) times.set(BigInt(id), Number(sinceMs));
  return { name, userIds: [...times.keys()], timesMs: [...times.values()] };
}

/** These change whenever a post's counts do, so they share the counts' name in the journal. */
const loaderOf = oncePer((config: Config) =>
  keptInMemory(
    String(MARKS.tables.counts),
    defineLoader<string, Markers>({
      async fetch(db, names) {
        const lists = new Map<string, string[]>();
        for (const { name, list } of await db.query(
          readLatest,
          ...toColumns(names.map(partsOf)),
          signalsOf(config),
        ))
          lists.set(name, [...(lists.get(name) ?? []), list]);
        return Array.from(lists, toMarkers);
      },
      keyOf: ({ name }) => name,
    }),
  ),
);

/** For each post's `keyText`, or null if it has none. Private and hidden accounts are among them. */
export const latestMarkers = (context: Context, names: string[]): Promise<(Markers | null)[]> =>
  loaderOf(context.platform.config).many(context, names);
