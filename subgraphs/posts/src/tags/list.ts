import { batchOf, defineRead, readHotPage } from '@fanline/platform';
import type { Connection, Context, PageArgs } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { keyText, parsePostCursor, type PostKey } from '../hydration/key.ts';
import { NO_MUTED_WORD } from '../muted-words/rule.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import { isForEveryone } from '../policy/audience.ts';
import { feedOf, listOfFeed, type FeedSource } from '../sources/feed.ts';
import { WHOLE_FEED } from '../sources/filter.ts';
import { WANTED_TYPES, wantedValues } from '../sources/range.ts';
import { tagName, tagsIn } from './find.ts';

const readTagged = defineRead<PostKey>({
  name: 'list-tagged-posts',
  types: { tag: 'text', ...WANTED_TYPES },
  text: `SELECT post_id AS id, author_id AS "authorId" FROM tagged_posts WHERE tag = :tag
    AND (post_id, author_id) < (:beforeId, :beforeAuthorId) AND (post_id, author_id) >= (:oldestId, :oldestAuthorId)
    ORDER BY post_id DESC, author_id DESC LIMIT :limit`,
});

/** The posts for everyone that have the tag; none if it is null. The index may lag, so each is checked against its text. */
export const postsTagged = (tag: string | null): FeedSource => ({
  rule: {
    name: 'has the tag',
    allows: (post) =>
      !post.repost && isForEveryone(post) && tagsIn(post.text).some(({ name }) => name === tag),
  },
  async newest({ platform }, wanted) {
    const { range, limit } = wanted;
    if (tag === null) return batchOf([], limit);
    const read = (): Promise<PostKey[]> => readTagged(platform.db, wantedValues(wanted, { tag }));
    const page = `tag ${tag} ${keyText(range.before)} ${keyText(range.oldest)} ${limit}`;
    return batchOf(await readHotPage(platform, page, read), limit);
  },
});

export async function listTagged(
  context: Context,
  args: PageArgs & { tag: string },
): Promise<Connection<PostEdge>> {
  const source = postsTagged(tagName(args.tag.trim().replace(/^[#＃]/, '')));
  const feed = feedOf(await viewerOf(context), [source], WHOLE_FEED, [NO_MUTED_WORD]);
  return pageOfPosts(context, args, {
    isSearch: true,
    ...listOfFeed(context, feed, parsePostCursor(args.after)),
  });
}
