import { ID_TIME_SHIFT } from '@fanline/platform';
import { seededRandom } from '../cli/src/demo/random.ts';
import type { Cells } from '../cli/src/transfer/row.ts';
import { followsOf, MONTH_MS, POSTS_EACH, settle, TEXT } from './data.ts';
import type { Site } from './site.ts';

export const RARE_KIND = 'rare';
export const THREAD_LENGTH = 30;

// Every site gets the same times, so that their pages can be compared.
export const START_MS = Date.now() - MONTH_MS;

function followersOfEach(accounts: number): number[][] {
  const followers = Array.from({ length: accounts }, (_, rank) => [rank]);
  for (const [follower, followed] of followsOf(accounts))
    for (const rank of followed) followers[rank]?.push(follower);
  return followers;
}

/**
 * Twenty feed entries for each account, of which a fifth are reposts. Of the posts, a tenth are quotes, half have a reply,
 * one in 1,000 is of the rare kind and one in 800 has a long thread. The author's followers give a post three reactions
 * on average, and bookmark one post in four.
 */
export async function addRichPosts(site: Site, accounts: number, threshold?: number): Promise<void> {
  const users = await site.sql<{ id: bigint; subject: string }>(
    'SELECT id, subject FROM users ORDER BY subject::int',
  );
  const random = seededRandom(3);
  const anyOf = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)] as Item;
  const followers = followersOfEach(accounts);
  const rows = {
    posts: [] as Cells[],
    reposts: [] as Cells[],
    reactions: [] as Cells[],
    bookmarks: [] as Cells[],
  };
  const write = (ms: number, cells: Cells): string => {
    const author = anyOf(users);
    const post = `p${BigInt(ms) << ID_TIME_SHIFT}_${author.id}`;
    rows.posts.push({
      author: author.subject,
      fanline_id: post,
      created_at: ms,
      text: `${TEXT} ${ms}.`,
      ...cells,
    });
    const byFollower = (): Cells => ({
      user: anyOf(followers[Number(author.subject)] ?? []),
      post,
      created_at: ms + 1,
    });
    if (cells.reply_to) return post;
    for (let left = Math.floor(random() * 7); left > 0; left--) rows.reactions.push(byFollower());
    if (random() < 0.25) rows.bookmarks.push(byFollower());
    return post;
  };

  const count = accounts * POSTS_EACH;
  const posts: string[] = [];
  const recentPost = (): string | undefined =>
    posts.at(-1 - Math.floor(random() * Math.min(posts.length, count / 10)));
  for (let number = 0; number < count; number++) {
    const ms = Math.floor(START_MS + (number * MONTH_MS) / count);
    if (number % 5 === 4) {
      rows.reposts.push({ user: anyOf(users).subject, post: recentPost(), created_at: ms });
      continue;
    }
    const kind = posts.length % 1000 === 500 ? RARE_KIND : 'post';
    const post = write(ms, { kind, quote: random() < 0.1 ? recentPost() : undefined });
    const replies = posts.push(post) % 800 === 0 ? THREAD_LENGTH : Math.round(random());
    for (let place = 1; place <= replies; place++) write(ms + place, { reply_to: post, thread_root: post });
  }
  await site.import(rows);
  await settle(site, threshold);
}
