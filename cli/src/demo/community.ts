import type { Rows } from '../transfer/import.ts';
import { seededRandom, skewedPicker } from './random.ts';

const ACCOUNTS = 3000;
const POSTS = 15_000;
const TWO_WEEKS_MS = 14 * 86_400_000;

const COLOURS = [
  'Amber',
  'Cobalt',
  'Coral',
  'Indigo',
  'Ivory',
  'Jade',
  'Ochre',
  'Olive',
  'Plum',
  'Slate',
  'Teal',
];
const ANIMALS = [
  'Badger',
  'Crane',
  'Gecko',
  'Heron',
  'Ibex',
  'Lynx',
  'Marten',
  'Newt',
  'Otter',
  'Puffin',
  'Stoat',
  'Tapir',
  'Wren',
];
const HOBBIES = [
  'sourdough',
  'trail running',
  'film photography',
  'chess',
  'bird watching',
  'pottery',
  'bouldering',
  'sea swimming',
  'woodwork',
  'sketching',
];
const OPENINGS = [
  'Spent the whole morning on',
  'Week three of',
  'Talked a friend into',
  'Rainy day, so back to',
  'Finally made time for',
  'A year ago today I took up',
  'Stayed up far too late reading about',
];
const ENDINGS = [
  'Slow progress is still progress.',
  'Everything I read beforehand was wrong.',
  'Any tips for a beginner?',
  'Best hour of my week.',
  'The second attempt went much better.',
  'I need a bigger shelf for all this.',
  'Same time next Sunday, if anyone wants to join.',
  'Nobody warned me how quiet it makes your head.',
];

export const demoSubject = (number: number): string => `demo_${number}`;

/** The accounts that the example app switches between. */
export const SIGN_INS = [1, 2, 3, 4, 5, 6];

const isPrivate = (number: number): boolean => number % 10 === 4;

/** The same community every time. Popularity falls as 1/rank, so a few accounts are past the demo's threshold. */
export function demoCommunity(): Record<'users' | 'follows' | 'posts', Rows> {
  const random = seededRandom(1);
  const any = (words: string[]): string => words[Math.floor(random() * words.length)] ?? '';
  const popular = skewedPicker(ACCOUNTS, random);
  const numbers = Array.from({ length: ACCOUNTS }, (_, index) => index + 1);
  const anyone = (): number => 1 + Math.floor(random() * ACCOUNTS);
  const now = Date.now();
  return {
    users: numbers.map((number) => ({
      subject: demoSubject(number),
      display_name: `${COLOURS[number % COLOURS.length]} ${ANIMALS[number % ANIMALS.length]}`,
      bio: `A generated demo account. Into ${any(HOBBIES)}.`,
      is_private: isPrivate(number),
      created_at: now - 2 * TWO_WEEKS_MS,
    })),
    follows: numbers.flatMap((number) => {
      // The sign-ins follow each other, so that one sees what another posts; the last two still wait on a private one.
      const isSignIn = SIGN_INS.includes(number);
      const followed = new Set([
        ...(isSignIn ? SIGN_INS : []),
        ...Array.from({ length: 30 }, () => popular() + 1),
      ]);
      followed.delete(number);
      return [...followed].map((other) => ({
        follower: demoSubject(number),
        followee: demoSubject(other),
        state: SIGN_INS.slice(-2).includes(number) && isPrivate(other) ? 'requested' : 'following',
        created_at: Math.floor(now - (1 + random()) * TWO_WEEKS_MS),
      }));
    }),
    posts: Array.from({ length: POSTS }, () => ({
      author: demoSubject(random() < 0.05 ? popular() + 1 : anyone()),
      created_at: Math.floor(now - random() * TWO_WEEKS_MS),
      text: `${any(OPENINGS)} ${any(HOBBIES)}. ${any(ENDINGS)}`,
    })),
  };
}
