import {
  batchOf,
  readHotPage,
  together,
  type Connection,
  type Context,
  type PageArgs,
} from '@fanline/platform';
import { NO_MUTED_WORD } from '../muted-words/rule.ts';
import { parsePostCursor, postCursor, type PostKey } from '../pipeline/key.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import { isForEveryone } from '../visibility/rules.ts';
import { tagName, tagsIn } from './find.ts';

const readTagged = together<PostKey>(
  {
    name: 'list-tagged-posts',
    text: `SELECT post_id AS id, author_id AS "authorId" FROM tagged_posts
      WHERE tag = $1 AND (post_id, author_id) < ($2, $3) ORDER BY post_id DESC, author_id DESC LIMIT $4`,
  },
  ['text', 'bigint', 'bigint', 'bigint'],
);

export function listTagged(
  context: Context,
  args: PageArgs & { tag: string },
): Promise<Connection<PostEdge>> {
  const name = tagName(args.tag.trim().replace(/^[#＃]/, ''));
  return pageOfPosts(context, args, {
    rules: [
      { name: 'for everyone', allows: isForEveryone },
      { name: 'has the tag', allows: ({ text }) => tagsIn(text).some((tag) => tag.name === name) },
      NO_MUTED_WORD,
    ],
    start: parsePostCursor(args.after),
    async source({ id, authorId }, limit) {
      if (name === null) return batchOf([], limit);
      const { platform } = context;
      const read = (): Promise<PostKey[]> => readTagged(platform.db, name, id, authorId, limit);
      return batchOf(await readHotPage(platform, `tag ${name} ${id} ${authorId} ${limit}`, read), limit);
    },
    cursorOf: postCursor,
    isSearch: true,
  });
}
