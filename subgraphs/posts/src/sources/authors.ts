// The newest entries of a set of authors. It takes a short run of each, and then longer ones of only those who may have
// more for the page. The first runs come from memory, and the rest from Postgres.
import type { Context } from '@fanline/platform';
import { canSeeProfile, loadAccount, type Account } from '@fanline/users';
import { isNewer, newestFirst, type PostKey } from '../hydration/key.ts';
import { isForSpace } from '../policy/audience.ts';
import type { Rule } from '../policy/rule.ts';
import { NewestKeys } from './newest-keys.ts';
import type { Entries, Wanted } from './range.ts';
import { loadTopRuns, readRuns, type Run } from './runs.ts';

/** The lengths of the runs that are kept in memory. Passing over echoes needs longer ones. */
export const [SHORT_RUN, LONG_RUN, RUN_OF_ECHOES] = [4, 40, 100];

/** The place of the first id that is lower than `bound`. For a first page that is the start. */
function firstBelow(ids: BigInt64Array, bound: bigint): number {
  let [low, high] = [0, ids.length];
  for (let middle = 0; low < high; middle = (low + high) >> 1) {
    if ((ids[middle] as bigint) < bound) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Newest extends NewestKeys {
  /** The authors who may have more for the page, each with the id below which that would be. */
  open: PostKey[];

  constructor(
    authorIds: bigint[],
    private readonly wanted: Wanted,
  ) {
    super(wanted.limit, wanted.range.oldest);
    const { before } = wanted.range;
    const above = before.id + 1n;
    this.open = authorIds.map((authorId) => ({
      id: authorId < before.authorId ? above : before.id,
      authorId,
    }));
  }

  /** Takes a run of each open author. One that is shorter than `depth` is all that the author has. */
  take(runs: (Run | null | undefined)[], depth: number): void {
    const { isEcho } = this.wanted;
    const full: PostKey[] = [];
    let lowId = this.cutoff.id;
    for (const [index, below] of this.open.entries()) {
      const run = runs[index];
      if (!run) continue;
      const { authorId, ids, originals } = run;
      for (let at = firstBelow(ids, below.id); at < ids.length; at++) {
        const id = ids[at] as bigint;
        if (id < lowId) break;
        const original = isEcho && originals[at];
        if (original && isEcho(original, id, authorId)) continue;
        this.add({ id, authorId });
        lowId = this.cutoff.id;
      }
      if (ids.length < depth) continue;
      const lastId = ids[depth - 1] as bigint;
      full.push(lastId < below.id ? { id: lastId, authorId } : below);
    }
    this.open = full.filter(({ id }) => id > lowId);
  }
}

/** Whoever may see them. Each author must be given once. */
export async function newestKeys(context: Context, authorIds: bigint[], wanted: Wanted): Promise<Entries> {
  const { range, limit, filter, isEcho } = wanted;
  const newest = new Newest(authorIds, wanted);
  const openIds = (): bigint[] => newest.open.map(({ authorId }) => authorId);

  const mayShortRunsDo = authorIds.length * SHORT_RUN >= limit || range.oldest.id > 0n;
  for (const depth of [...(mayShortRunsDo ? [SHORT_RUN] : []), isEcho ? RUN_OF_ECHOES : LONG_RUN])
    if (newest.open.length > 0 && !filter.kinds)
      newest.take(await loadTopRuns(context, openIds(), wanted, depth), depth);

  // A run may start with the entry at `before`, which is not wanted.
  const deepest = (isEcho ? Math.max(limit, RUN_OF_ECHOES) : limit) + 1;
  for (let depth = 0; newest.open.length > 0 && depth < deepest;) {
    const ids = openIds();
    depth = Math.min(deepest, Math.max(8 * depth, Math.ceil((2 * limit) / ids.length) + 1));
    const within = { range: { before: range.before, oldest: newest.cutoff }, limit: depth, filter, isEcho };
    const runs = new Map(
      (await readRuns(context.platform.db, ids, within)).map((run) => [run.authorId, run]),
    );
    for (const run of runs.values()) context.budget.meter.countKeys(run.ids.length);
    if (isEcho) context.budget.spendProbes('feeds', ids.length * depth);
    newest.take(
      ids.map((id) => runs.get(id)),
      depth,
    );
  }
  // Echoes, or posts that came between two runs, can leave an author open. The entries are then complete only down to where that author's run has ended.
  const [stop] = newestFirst(newest.open);
  const candidates = stop ? newest.keys.filter((key) => !isNewer(stop, key)) : newest.keys;
  return { candidates, next: candidates[limit - 1] ?? stop ?? null };
}

/** Leaves out deleted authors, and suspended ones but `keptId`. That saves the rules from passing over their posts, batch after batch. */
export async function newestOf(
  context: Context,
  authorIds: bigint[],
  wanted: Wanted,
  keptId: bigint,
): Promise<Entries> {
  const viewer = { id: keptId, isStaff: false };
  const isShown = (account?: Account | null): boolean => !!account && canSeeProfile(viewer, account);
  const entries = await newestKeys(context, authorIds, wanted);
  const onPage = entries.candidates.map(({ authorId }) => authorId);
  if ((await loadAccount.many(context, onPage)).every(isShown)) return entries;
  const accounts = await loadAccount.many(context, authorIds);
  return newestKeys(
    context,
    authorIds.filter((_id, at) => isShown(accounts[at])),
    wanted,
  );
}

/** The rule of a source of authors. A page asks about few of them, which costs less than making a set of all. */
export const byOneOf = (authorIds: bigint[]): Rule => ({
  name: 'by one of the authors',
  allows: (post) => authorIds.includes(post.repost?.by.id ?? post.authorId) && !isForSpace(post),
});
