// A repost is a mark, and a row among the reposter's posts. Through that row it is pushed and pulled as any post is.
import { defineRateLimit, timeOfId, type Context } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { parsePostId } from '../hydration/key.ts';
import { REPOST } from '../marks/association.ts';
import { repostCreated, repostDeleted } from '../marks/events.ts';
import { defineMarkWrite } from '../marks/write.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { requirePostTo, undoOnPost, type Undone } from '../posts/act.ts';

const limit = defineRateLimit('reposts in a minute', 60, (config) => config.REPOSTS_PER_MINUTE);

const writeRepost = defineMarkWrite(
  'repost',
  [
    `entered AS (INSERT INTO posts (author_id, id, text, kind, due_at, repost_author_id, repost_id)
      SELECT :userId, :entryId, '', :postKind, :expiresAt, :authorId, :id FROM written)`,
  ],
  { postKind: 'text', expiresAt: 'timestamptz' },
);

const writeUndoing = defineMarkWrite('undo-repost', [
  'removed AS (DELETE FROM posts WHERE author_id = :userId AND id = :entryId AND EXISTS (SELECT 1 FROM written))',
]);

export async function repost(context: Context, postId: string): Promise<VisiblePost> {
  const { platform } = context;
  const { id: userId } = await requireWriter(context);
  const post = await requirePostTo(context, 'repost', parsePostId(postId));
  await writeRepost(platform, {
    userId,
    post,
    async plan(marks) {
      if (marks.some(({ kind }) => kind === REPOST)) return [];
      const entryId = await platform.ids.next();
      return [{ kind: REPOST, since: timeOfId(entryId), event: repostCreated, entryId }];
    },
    beforeAdding: () => limit(context, String(userId)),
    values: { postKind: post.kind, expiresAt: post.expiresAt },
  });
  return post;
}

export const undoRepost = (context: Context, postId: string): Promise<Undone> =>
  undoOnPost(context, postId, (userId, post) =>
    writeUndoing(context.platform, {
      userId,
      post,
      plan: (marks) =>
        marks
          .filter(({ kind }) => kind === REPOST)
          .map(({ kind, entryId }) => ({ kind, since: null, event: repostDeleted, entryId })),
    }),
  );
