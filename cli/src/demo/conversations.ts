import type { Cells } from '../transfer/row.ts';
import type { DemoAccount, Stage } from './stage.ts';
import { ANSWERS, ENDINGS, HOBBIES, OPENINGS } from './words.ts';

const POSTS = 7500;

/** Posts of several kinds and audiences, and what their authors' followers answer, quote, repost and react with. */
export function addConversations(stage: Stage, anyAuthor: () => DemoAccount): void {
  const { rows, chance, any, later, write } = stage;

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
    const [author, hobby] = [anyAuthor(), any(HOBBIES)];
    const ms = stage.anyTime();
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
      rows.reactions.push({ ...byFollower(), kind: any(stage.reactionKinds) });
    answer(author, post, ms);
    if (audience !== 'PUBLIC' || author.isPrivate) continue;
    if (chance(0.1)) rows.reposts.push(byFollower());
    if (chance(0.03)) write(any(author.followers), later(ms), { text: any(ANSWERS), quote: post });
  }
}
