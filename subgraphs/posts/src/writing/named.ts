import type { ShownRow } from '../hydration/post.ts';
import { mentionedIds } from '../mentions/find.ts';

/** The `mentioned` of a post's event. A post names the authors whom it answers and quotes from its start. */
export function newlyMentioned(post: ShownRow, before?: ShownRow): string | undefined {
  const named = [post.replyToAuthorId, post.quoteAuthorId, ...(before ? mentionedIds(before) : [])];
  return (
    mentionedIds(post)
      .filter((id) => !named.includes(id))
      .join() || undefined
  );
}
