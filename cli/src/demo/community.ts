import { ID_TIME_SHIFT, type Config } from '@fanline/platform';
import type { Rows } from '../transfer/input.ts';
import { addConversations } from './conversations.ts';
import { seededRandom, skewedPicker } from './random.ts';
import { demoSpaces } from './spaces.ts';
import { stageOf, type DemoAccount } from './stage.ts';
import { ANIMALS, COLOURS, HOBBIES } from './words.ts';

const ACCOUNTS = 1500;
const TWO_WEEKS_MS = 14 * 86_400_000;

export const demoSubject = (number: number): string => `demo_${number}`;

/** The accounts that the example app switches between. */
export const SIGN_INS = [1, 2, 3, 4, 5, 6];

/** The same community every time. Popularity falls as 1/rank, so a few accounts are past the demo's threshold. */
export function demoCommunity({ REACTION_KINDS }: Config): Record<string, Rows> {
  const random = seededRandom(1);
  const popular = skewedPicker(ACCOUNTS, random);
  const now = Date.now();
  const foundedAt = now - 2 * TWO_WEEKS_MS;
  const accounts = Array.from({ length: ACCOUNTS }, (_, index): DemoAccount => ({
    subject: demoSubject(index + 1),
    id: (BigInt(foundedAt) << ID_TIME_SHIFT) + BigInt(index),
    isPrivate: index % 10 === 3,
    followers: [],
  }));
  const at = (index: number): DemoAccount => accounts[Math.floor(index)] as DemoAccount;
  const signIns = SIGN_INS.map((number) => at(number - 1));

  const follows = accounts.flatMap((account) => {
    // The sign-ins follow each other, so that one sees what another posts; the last two still wait on a private one.
    const followed = new Set([
      ...(signIns.includes(account) ? signIns : []),
      ...Array.from({ length: 30 }, () => at(popular())),
    ]);
    followed.delete(account);
    return [...followed].map((other) => {
      const isWaiting = signIns.slice(-2).includes(account) && other.isPrivate;
      if (!isWaiting) other.followers.push(account);
      return {
        follower: account.subject,
        followee: other.subject,
        state: isWaiting ? 'requested' : 'following',
        created_at: Math.floor(now - (1 + random()) * TWO_WEEKS_MS),
      };
    });
  });
  const stage = stageOf(random, now - TWO_WEEKS_MS, now, REACTION_KINDS);
  addConversations(stage, () => at(random() < 0.05 ? popular() : random() * ACCOUNTS));
  return {
    users: accounts.map(({ subject, id, isPrivate }, index) => ({
      subject,
      fanline_id: `u${id}`,
      display_name: `${COLOURS[(index + 1) % COLOURS.length]} ${ANIMALS[(index + 1) % ANIMALS.length]}`,
      bio: `A generated demo account. Into ${HOBBIES[index % HOBBIES.length]}.`,
      is_private: isPrivate,
      created_at: foundedAt,
    })),
    follows,
    close_friends: accounts.flatMap(({ subject, followers }) =>
      followers.slice(0, 2).map((friend) => ({ user: subject, target: friend.subject })),
    ),
    ...demoSpaces(stage, accounts),
    ...stage.rows,
    // The operator may have made some kinds exclusive.
    reactions: [...new Map(stage.rows.reactions.map((row) => [[row.user, row.post].join(), row])).values()],
  };
}
