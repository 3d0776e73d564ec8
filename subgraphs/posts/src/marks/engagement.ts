import { countIn, loadCounts, type Context, type Counts } from '@fanline/platform';
import { ofPost, type HydratedPost } from '../hydration/facts.ts';
import { REPLIES } from '../replies/associations.ts';
import { MARKS, REPOST } from './association.ts';

export interface Engagement {
  reactions: number;
  replies: number;
  reposts: number;
}

export const reactionsIn = ({ platform }: Context, counts?: Counts): number =>
  platform.config.REACTION_KINDS.reduce((sum, kind) => sum + countIn(counts, kind), 0);

/** All the counts of many posts, for ranking. They may lack what the caller has only just done. */
export async function loadEngagement(context: Context, posts: HydratedPost[]): Promise<Engagement[]> {
  const keys = posts.map(ofPost);
  const [marks, replies] = await Promise.all([
    loadCounts(MARKS, context, keys),
    loadCounts(REPLIES, context, keys),
  ]);
  return marks.map((counts, at) => ({
    reactions: reactionsIn(context, counts),
    replies: countIn(replies[at]),
    reposts: countIn(counts, REPOST),
  }));
}
