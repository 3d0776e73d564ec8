// A run is a stretch of one author's entries, newest first. It costs one short range of an index. The run at the top is a
// shared row, so most pages read no index at all.
import { defineLoader, defineRead, keptInMemory, WORK } from '@fanline/platform';
import type { Context, Database, Read, RowName, SharedRows } from '@fanline/platform';
import { BOTTOM, keyInText, keyText, TOP, type PostKey } from '../hydration/key.ts';
import { loadPostRow } from '../hydration/post.ts';
import { NARROWINGS, narrowingOf, type Narrowing } from './filter.ts';
import { WANTED_TYPES, wantedValues, type Wanted } from './range.ts';

export interface Run {
  authorId: bigint;
  ids: BigInt64Array;
  /** For each repost, the `keyText` of its original. These are not in the index, so they are read only to pass over echoes. */
  originals: (string | undefined)[];
}

const TOPIC = 'entries';

/** The shared rows that change when a post or a repost is added, changed or deleted. */
export const changesOf = (post: PostKey): RowName[] => [
  loadPostRow.nameOf(keyText(post)),
  `${TOPIC} ${post.authorId}`,
];

/** Entries with commas between them. Each is an id, and perhaps a space and the original. */
type Row = { authorId: bigint; entries: string };

function defineRunRead(narrowing: Narrowing, withOriginals: boolean): Read<Row> {
  const entry = withOriginals
    ? `id::text || coalesce(' ' || repost_author_id::text || ':' || repost_id::text, '')`
    : 'id::text';
  const newest = (author: string, isOfKind: string): string =>
    `SELECT author_id AS "authorId", id, ${entry} AS entries FROM posts
      WHERE author_id = ${author} AND ${NARROWINGS[narrowing]} ${narrowing === 'by-kind' ? `AND kind = ${isOfKind}` : ''}
        AND id BETWEEN :oldestId AND :beforeId ORDER BY id DESC LIMIT :limit`;
  // Each kind is a range of its own in the index, and Citus cannot merge those.
  const merged =
    narrowing === 'by-kind'
      ? `SELECT of_kind.* FROM unnest(:kinds) AS wanted_kind, LATERAL (${newest('given', 'wanted_kind')}) AS of_kind ORDER BY id DESC LIMIT :limit`
      : newest('given', '');
  return defineRead({
    name: `read-runs-${narrowing}${withOriginals ? '-with-originals' : ''}`,
    types: { authorIds: 'bigint[]', ...WANTED_TYPES },
    text: `SELECT given AS "authorId", array_to_string(array(SELECT entries FROM (${merged}) AS run), ',') AS entries
      FROM unnest(:authorIds) AS given`,
    sharded: `SELECT run.* FROM users AS author, LATERAL (${newest('author.id', 'ANY(:kinds)')}) AS run
      WHERE author.id = ANY(:authorIds) ORDER BY run.id DESC`,
    ofEach: true,
    mostCalls: 1,
  });
}

function once<Made>(made: Map<string, Made>, name: string, make: () => Made): Made {
  if (!made.has(name)) made.set(name, make());
  return made.get(name) as Made;
}

const reads = new Map<string, Read<Row>>();

/** Up to `limit` entries of each author, with the ids at both ends of the range. An author who has none may have no run. */
export async function readRuns(db: Database, authorIds: readonly bigint[], wanted: Wanted): Promise<Run[]> {
  const [narrowing, withOriginals] = [narrowingOf(wanted.filter), wanted.isEcho !== undefined];
  const read = once(reads, `${narrowing} ${withOriginals}`, () => defineRunRead(narrowing, withOriginals));
  // Where Citus plans the read itself, each entry is a row.
  const entriesOf = new Map<bigint, string[]>();
  for (const { authorId, entries } of await read(db, wantedValues(wanted, { authorIds: [...authorIds] })))
    if (entries !== '') entriesOf.set(authorId, (entriesOf.get(authorId) ?? []).concat(entries.split(',')));
  // Very many reposts may have one original, and then they share its text. It is made anew, since a slice compares slowly.
  const texts = new Map<string, string>();
  return Array.from(entriesOf, ([authorId, entries]) => {
    const run: Run = { authorId, ids: new BigInt64Array(entries.length), originals: [] };
    for (const [at, entry] of entries.entries()) {
      const [id = '', original] = withOriginals ? entry.split(' ') : [entry];
      run.ids[at] = BigInt(id);
      if (withOriginals)
        run.originals.push(original && once(texts, original, () => keyText(keyInText(original))));
    }
    return run;
  });
}

const topRuns = new Map<string, SharedRows<bigint, Run>>();

/** Each author's run at the top, `depth` entries long if there are so many. The filter must name no kinds. */
export function loadTopRuns(
  context: Context,
  authorIds: bigint[],
  { filter, isEcho }: Wanted,
  depth: number,
): Promise<(Run | null)[]> {
  const rows = once(topRuns, `${narrowingOf(filter)} ${isEcho !== undefined} ${depth}`, () => {
    const top = {
      range: { before: TOP, oldest: BOTTOM },
      limit: depth,
      filter,
      isEcho: isEcho && (() => false),
    };
    return keptInMemory(
      TOPIC,
      defineLoader<bigint, Run>({
        fetch: (db, ids) => readRuns(db, ids, top),
        keyOf: ({ authorId }) => authorId,
      }),
      // An index alone gives several ids for the price of one row.
      (depth * WORK.probe) / (isEcho ? 1 : 8),
    );
  });
  return rows.many(context, authorIds);
}
