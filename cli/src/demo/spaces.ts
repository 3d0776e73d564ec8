import type { Cells } from '../transfer/row.ts';
import type { DemoAccount, Stage } from './stage.ts';
import { ANNOUNCEMENTS, ANSWERS, ENDINGS, PLANS, VERDICTS } from './words.ts';

const [CLUB, FILM, NEWS] = ['club:runners', 'film:1', 'announcements'];
const TAG = 'meetup';

const SPACES = [
  {
    key: CLUB,
    kind: 'club',
    name: 'Demo runners',
    reading: 'MEMBERS',
    posting: 'MEMBERS',
    joining: 'REQUEST',
  },
  { key: FILM, kind: 'film', name: 'A Demo Film', reading: 'EVERYONE', posting: 'EVERYONE', joining: 'OPEN' },
  {
    key: NEWS,
    kind: 'channel',
    name: 'Announcements',
    reading: 'EVERYONE',
    posting: 'MODERATORS',
    joining: 'OPEN',
  },
];

/**
 * A club, a film's page, an announcements channel and a followed tag. Their posts are added to the stage. In the club, the
 * first account is the owner and the second a moderator. The fifth has asked to join, and the sixth is invited.
 */
export function demoSpaces(stage: Stage, accounts: DemoAccount[]): Record<string, Cells[]> {
  const { rows, any, later, write } = stage;
  const runners = [...accounts.slice(0, 4), ...accounts.slice(20, 50)];
  const viewers = accounts.slice(0, 200);

  /** Some of the `readers` react to the post, and one may reply. */
  function post(author: DemoAccount, readers: DemoAccount[], cells: Cells): void {
    const ms = stage.anyTime();
    const id = write(author, ms, cells);
    for (let left = stage.random() ** 2 * 12; left >= 1; left--)
      rows.reactions.push({
        user: any(readers).subject,
        post: id,
        kind: any(stage.reactionKinds),
        created_at: later(ms),
      });
    if (stage.chance(0.3))
      write(any(readers), later(ms), { text: any(ANSWERS), reply_to: id, thread_root: id });
  }

  const critics = viewers.filter(({ isPrivate }) => !isPrivate);
  for (let round = 0; round < 25; round++) {
    post(any(runners), runners, { text: any(PLANS), spaces: CLUB });
    post(any(viewers), viewers, { text: any(VERDICTS), kind: 'comment', audience: 'SPACE', spaces: FILM });
    const stars = 1 + Math.floor(stage.random() * 5);
    post(any(critics), viewers, {
      text: `${stars} of 5 stars for A Demo Film.`,
      kind: 'review',
      data: { stars },
      spaces: FILM,
    });
    post(any(critics), viewers, { text: `Met some of you in the park. ${any(ENDINGS)} #${TAG}` });
  }
  for (const text of ANNOUNCEMENTS)
    post(accounts[0] as DemoAccount, viewers, { text, audience: 'SPACE', spaces: NEWS });

  const tie = (space: string, some: DemoAccount[], cells: Cells = {}): Cells[] =>
    some.map(({ subject }) => ({ user: subject, space, ...cells }));
  return {
    spaces: SPACES.map((space) => ({ ...space, about: 'A generated demo space.', is_listed: true })),
    members: [
      ...tie(CLUB, runners.slice(0, 1), { role: 'OWNER' }),
      ...tie(CLUB, runners.slice(1, 2), { role: 'MODERATOR' }),
      ...tie(CLUB, runners.slice(2)),
      ...tie(CLUB, [...accounts.slice(4, 5), ...accounts.slice(50, 53)], { state: 'REQUESTED' }),
      ...tie(CLUB, accounts.slice(5, 6), { state: 'INVITED' }),
      ...tie(FILM, viewers),
      ...tie(NEWS, accounts.slice(0, 1), { role: 'MODERATOR' }),
      ...tie(NEWS, accounts.slice(1)),
    ],
    followed_tags: accounts.slice(0, 3).map(({ subject }) => ({ user: subject, tag: TAG })),
  };
}
