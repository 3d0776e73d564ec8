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

/** The author, and the audience or else the space that it stands for. */
const groupOf = ({ authorId, audience, spaceIds }: ShownRow): string =>
  `${authorId}:${audience === SPACE ? spaceIds[0] : audience}`;

export async function hiddenGroupsAmong(
  context: Context,
  { viewer, rules }: Reading,
  candidates: PostKey[],
): Promise<string[]> {
  const groups = new Map<string, ShownRow[]>();
  for (const row of await loadRows(context, candidates))
    if (
      row?.deletedAt === null &&
      row.repostId === null &&
      !isReply(row) &&
      !groups.get(groupOf(row))?.push(row)
    )
      groups.set(groupOf(row), [row]);
  const samples = [...groups.values()].flatMap((rows) => rows[LEAST_POSTS - 1] ?? []);
  const verdicts = await judge(context, { viewer, rules }, samples);
  return samples
    .filter((_row, at) => verdicts[at] && !isPost(verdicts[at]) && verdicts[at].isByAuthor)
    .map(groupOf);
}
