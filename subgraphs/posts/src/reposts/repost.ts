// A repost is a mark, and a row among the reposter's posts. Through that row it is pushed and pulled as any post is.
import { defineRateLimit, timeOfId, type Context } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { parsePostId } from '../hydration/key.ts';
import { REPOST } from '../marks/association.ts';
import { repostCreated, repostDeleted } from '../marks/events.ts';
import { addMark, defineMarkWrite, removeMark } from '../marks/write.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { requirePostTo } from '../posts/act.ts';

const limit = defineRateLimit('reposts in a minute', 60, (config) => config.REPOSTS_PER_MINUTE);

const saveRepost = defineMarkWrite(
  'repost',
  [
    `entered AS (INSERT INTO posts (author_id, id, text, kind, repost_author_id, repost_id)
      SELECT :userId, :entryId, '', :postKind, :authorId, :id FROM written)`,
  ],
  { postKind: 'text' },
);

const saveUndoing = defineMarkWrite(
  'undo-repost',
  [
    'removed AS (DELETE FROM posts WHERE author_id = :userId AND id = :oldEntryId AND EXISTS (SELECT 1 FROM written))',
  ],
  { oldEntryId: 'bigint' },
);

export async function repost(context: Context, postId: string): Promise<VisiblePost> {
  const { platform } = context;
  const me = await requireWriter(context);
  const post = await requirePostTo(context, 'repost', parsePostId(postId));
  await addMark(context, me.id, post, {
    kind: REPOST,
    limit,
    async save(before) {
      const entryId = await platform.ids.next();
      const data = { post: String(entryId) };
      return saveRepost(platform, before, {
        since: timeOfId(entryId),
        entryId,
        event: repostCreated,
        data,
        values: { postKind: post.kind },
      });
    },
  });
  return post;
}

export const undoRepost = (context: Context, postId: string): ReturnType<typeof removeMark> =>
  removeMark(context, postId, REPOST, (before) =>
    saveUndoing(context.platform, before, {
      since: null,
      event: repostDeleted,
      data: { post: String(before.entryId) },
      values: { oldEntryId: before.entryId },
    }),
  );
