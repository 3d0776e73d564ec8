// Whom and what a post names, as its events tell it.
import type { PostRow } from '@fanline/platform';
import type { ShownRow } from '../hydration/post.ts';
import { mentionedIds } from '../text/mentions.ts';
import { textOfKey, toPostChange, type PostChange } from '../posts/events.ts';
import { namesIn, tagRoute } from '../tags/find.ts';

/** The `mentioned` of a post's event. A post names the authors whom it answers and quotes from its start. */
export function newlyMentioned(post: ShownRow, before?: ShownRow): string | undefined {
  const named = [post.replyToAuthorId, post.quoteAuthorId, ...(before ? mentionedIds(before) : [])];
  return (
    mentionedIds(post)
      .filter((id) => !named.includes(id))
      .join() || undefined
  );
}

/** The payload of a post's first event. */
export function toCreation(post: PostRow, root?: ShownRow | null): PostChange {
  const tags = namesIn(post.text);
  return {
    ...toPostChange(post, root),
    quote: textOfKey(post.quoteAuthorId, post.quoteId),
    untagged: tags.length === 0 ? 1 : undefined,
    tags: (post.replyToId === null && tags.map(tagRoute).join()) || undefined,
    mentioned: newlyMentioned(post),
  };
}
