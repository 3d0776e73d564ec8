// One account can fill a space or a tag with posts that a reader never sees, because it is muted, blocked, suspended or private,
// or by their audience. The rules judge all of an author's posts for one audience alike. So once a batch has shown that such a
// group is hidden, the index passes over the rest of it, at far less cost.
import type { Context } from '@fanline/platform';
import type { PostKey } from '../hydration/key.ts';
import { loadRows } from '../hydration/load.ts';
import { isReply, type ShownRow } from '../hydration/post.ts';
import { isPost, judge, type Reading } from '../pipeline/check.ts';
import { SPACE } from '../policy/audience.ts';

/** A smaller group is not worth a second look. */
const LEAST_POSTS = 8;

/** The audience, or else the space that it stands for. */
export const audienceOrSpaceOf = ({ audience, spaceIds }: ShownRow): bigint =>
  (audience === SPACE && spaceIds[0]) || BigInt(audience);

const groupOf = (row: ShownRow): string => `${row.authorId}:${audienceOrSpaceOf(row)}`;

async function hiddenAmong(
  context: Context,
  { viewer, rules }: Reading,
  candidates: PostKey[],
): Promise<string[]> {
  const groups = new Map<string, ShownRow[]>();
  for (const row of await loadRows(context, candidates)) {
    if (row?.deletedAt !== null || row.repostId !== null || isReply(row)) continue;
    const group = groups.get(groupOf(row)) ?? [];
    groups.set(groupOf(row), group);
    group.push(row);
  }
  const samples = [...groups.values()].flatMap((rows) => rows[LEAST_POSTS - 1] ?? []);
  const verdicts = await judge(context, { viewer, rules }, samples);
  return samples
    .filter((_row, at) => verdicts[at] && !isPost(verdicts[at]) && verdicts[at].isByAuthor)
    .map(groupOf);
}

/** What one read of a list has learnt. A batch is judged only if a later one asks. */
export class HiddenGroups {
  #known = Promise.resolve<string[]>([]);
  /** The candidates of the last batch. */
  unjudged: PostKey[] = [];

  constructor(
    private readonly context: Context,
    private readonly reading: Reading,
  ) {}

  all(): Promise<string[]> {
    if (this.unjudged.length === 0) return this.#known;
    const more = hiddenAmong(this.context, this.reading, this.unjudged);
    this.unjudged = [];
    return (this.#known = Promise.all([this.#known, more]).then((lists) => [...new Set(lists.flat())]));
  }
}
