import { countIn, loadCounts, type Config, type Context, type Counts } from '@fanline/platform';
import { REPLIES } from '../replies/associations.ts';
import { MARKS, REPOST, signalsOf } from './association.ts';
import { kindsOf } from './settings.ts';

export interface Engagement {
  /** Without the quiet ones. */
  reactions: number;
  replies: number;
  reposts: number;
  /** At least so many different accounts have marked it: the count of its commonest kind. */
  accounts: number;
}

const sumOf = (kinds: string[], counts?: Counts): number =>
  kinds.reduce((sum, kind) => sum + countIn(counts, kind), 0);

/** What the order TOP goes by: the reactions that are not quiet, less the quiet ones. */
export const scoreIn = (config: Config, counts?: Counts): number =>
  sumOf(kindsOf(config).loud, counts) - sumOf(kindsOf(config).quiet, counts);

/** All the counts of many posts by their `keyText`, for ranking. They may lack what the caller has only just done. */
export async function loadEngagement(context: Context, keys: string[]): Promise<Engagement[]> {
  const [marks, replies] = await Promise.all([
    loadCounts(MARKS, context, keys),
    loadCounts(REPLIES, context, keys),
  ]);
  const [signals, { loud }] = [signalsOf(context.platform.config), kindsOf(context.platform.config)];
  return marks.map((counts, at) => ({
    reactions: sumOf(loud, counts),
    replies: countIn(replies[at]),
    reposts: countIn(counts, REPOST),
    accounts: signals.reduce((most, kind) => Math.max(most, countIn(counts, kind)), 0),
  }));
}
