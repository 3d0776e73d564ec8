import { ID_TIME_SHIFT } from '@fanline/platform';
import type { Cells } from '../transfer/row.ts';

export interface DemoAccount {
  subject: string;
  id: bigint;
  isPrivate: boolean;
  followers: DemoAccount[];
}

/** The rows that the demo's accounts have written so far, and the random choices behind them. */
export interface Stage {
  rows: Record<'posts' | 'reposts' | 'reactions', Cells[]>;
  reactionKinds: string[];
  random: () => number;
  chance: (share: number) => boolean;
  any: <Item>(items: Item[]) => Item;
  anyTime: () => number;
  /** Up to six hours later, and never in the future. */
  later: (ms: number) => number;
  /** Adds a post. The rows name one another, so it is given its id here. */
  write: (author: DemoAccount, ms: number, cells: Cells) => string;
}

export function stageOf(random: () => number, fromMs: number, toMs: number, reactionKinds: string[]): Stage {
  const rows: Stage['rows'] = { posts: [], reposts: [], reactions: [] };
  return {
    rows,
    reactionKinds,
    random,
    chance: (share) => random() < share,
    any: <Item>(items: Item[]) => items[Math.floor(random() * items.length)] as Item,
    anyTime: () => Math.floor(fromMs + random() * (toMs - fromMs)),
    later: (ms) => Math.floor(ms + random() * Math.min(toMs - ms, 6 * 3_600_000)),
    write(author, ms, cells) {
      const id = `p${(BigInt(ms) << ID_TIME_SHIFT) + BigInt(rows.posts.length)}_${author.id}`;
      rows.posts.push({ author: author.subject, fanline_id: id, created_at: ms, ...cells });
      return id;
    },
  };
}
