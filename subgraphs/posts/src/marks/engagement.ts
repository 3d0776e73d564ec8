// All the counts of many posts at once, for ranking. They may lack what the caller has only just done.
import type { Platform, Statement } from '@fanline/platform';
import { keyText, type PostKey } from '../pipeline/key.ts';
import { REPOST } from './association.ts';

export interface Engagement {
  reactions: number;
  replies: number;
  reposts: number;
}

type Slot = [post: string, of: keyof Engagement, count: number];

const POST = `author_id::text || ':' || post_id::text`;

const slotsWhere = (isOfPost: string): string => `
  SELECT json_build_array(${POST}, CASE WHEN kind = '${REPOST}' THEN 'reposts' ELSE 'reactions' END, count) AS slot
    FROM marker_counts WHERE ${isOfPost} AND (kind || '' = ANY($3::text[]))
  UNION ALL SELECT json_build_array(${POST}, 'replies', count) FROM reply_counts WHERE ${isOfPost}`;

// One value costs far less to read than a row for each slot.
const readSlots: Statement<{ slots: Slot[] | null }> = {
  name: 'read-engagement',
  text: `SELECT json_agg(slot) AS slots FROM unnest($1::bigint[], $2::bigint[]) AS wanted (wanted_author, wanted_id),
    LATERAL (${slotsWhere('author_id = wanted_author AND post_id = wanted_id')} OFFSET 0) AS found`,
  sharded: `SELECT json_agg(slot) AS slots FROM (${slotsWhere('author_id = ANY($1::bigint[]) AND post_id = ANY($2::bigint[])')} OFFSET 0) AS found`,
};

export async function readEngagement({ db, config }: Platform, posts: PostKey[]): Promise<Engagement[]> {
  if (posts.length === 0) return [];
  const [authors, ids] = [posts.map(({ authorId }) => authorId), posts.map(({ id }) => id)];
  const [row] = await db.query(readSlots, `{${authors.join()}}`, `{${ids.join()}}`, [
    REPOST,
    ...config.REACTION_KINDS,
  ]);
  const counts = posts.map((): Engagement => ({ reactions: 0, replies: 0, reposts: 0 }));
  const byPost = new Map(posts.map((post, at) => [keyText(post), counts[at]]));
  for (const [post, of, count] of row?.slots ?? []) {
    const found = byPost.get(post);
    if (found) found[of] += count;
  }
  return counts;
}
