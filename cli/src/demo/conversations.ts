import { ID_TIME_SHIFT } from '@fanline/platform';
import type { Cells } from '../transfer/row.ts';
import { ANSWERS, ENDINGS, HOBBIES, OPENINGS } from './words.ts';

const POSTS = 7500;

export interface DemoAccount {
  subject: string;
  id: bigint;
  isPrivate: boolean;
  followers: DemoAccount[];
}

export interface Stage {
  random(): number;
  /** Picks an account to write a post. */
  author(): DemoAccount;
  fromMs: number;
  toMs: number;
}

/** Posts of several kinds and audiences, and what their authors' followers answer, quote, repost and react with. */
export function demoConversations(
  stage: Stage,
  reactionKinds: string[],
): Record<'posts' | 'reposts' | 'reactions', Cells[]> {
  const { fromMs, toMs } = stage;
  const chance = (share: number): boolean => stage.random() < share;
  const any = <Item>(items: Item[]): Item => items[Math.floor(stage.random() * items.length)] as Item;
  const later = (ms: number): number => Math.floor(ms + stage.random() * Math.min(toMs - ms, 6 * 3_600_000));
  const rows: ReturnType<typeof demoConversations> = { posts: [], reposts: [], reactions: [] };
  /** The rows name one another, so each post is given its id here. */
  const write = (author: DemoAccount, ms: number, cells: Cells): string => {
    const id = `p${(BigInt(ms) << ID_TIME_SHIFT) + BigInt(rows.posts.length)}_${author.id}`;
    rows.posts.push({ author: author.subject, fanline_id: id, created_at: ms, ...cells });
    return id;
  };

  function answer(author: DemoAccount, root: string, rootMs: number): void {
    for (let [parent, answered, ms] = [root, author, rootMs]; chance(parent === root ? 0.3 : 0.5);) {
      const replier = answered === author ? any(author.followers) : author;
      ms = later(ms);
      parent = write(replier, ms, {
        text: `@${answered.subject} ${any(ANSWERS)}`,
        reply_to: parent,
        thread_root: root,
      });
      answered = replier;
    }
  }

  for (let number = 0; number < POSTS; number++) {
    const [author, hobby] = [stage.author(), any(HOBBIES)];
    const ms = Math.floor(fromMs + stage.random() * (toMs - fromMs));
    const audience = chance(0.9) ? 'PUBLIC' : any(['FOLLOWERS', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME']);
    const text = `${any(OPENINGS)} ${hobby}. ${any(ENDINGS)}${chance(0.4) ? ` #${hobby.replace(' ', '_')}` : ''}`;
    const run = hobby === 'trail running' && {
      kind: 'run',
      data: { km: 3 + Math.floor(stage.random() * 18) },
    };
    const post = write(author, ms, { text, audience, ...run });
    if (author.followers.length === 0 || !['PUBLIC', 'FOLLOWERS'].includes(audience)) continue;
    const byFollower = (): Cells => ({ user: any(author.followers).subject, post, created_at: later(ms) });
    for (let left = stage.random() * Math.sqrt(author.followers.length); left >= 1; left--)
      rows.reactions.push({ ...byFollower(), kind: any(reactionKinds) });
    answer(author, post, ms);
    if (audience !== 'PUBLIC' || author.isPrivate) continue;
    if (chance(0.1)) rows.reposts.push(byFollower());
    if (chance(0.03)) write(any(author.followers), later(ms), { text: any(ANSWERS), quote: post });
  }
  return rows;
}
