import { byOwners, defineOwnRead, perRequestByKey, type Context } from '@fanline/platform';
import { isMuted } from '@fanline/users';
import { LRUCache } from 'lru-cache';
import { defineFact, needWhen } from '../hydration/facts.ts';
import type { Rule } from '../policy/rule.ts';
import { noMutedQuote, QUOTED, shownQuoteOf } from '../quotes/quoted.ts';
import { matcherOf, type Matcher } from './match.ts';

/** An account's keys come as one text, with a line for each. */
const KEYS = `string_agg(key, E'\\n')`;
const holdsAt = (ms: string): string => `(until IS NULL OR until > to_timestamp(${ms} / 1000))`;

const readKeys = defineOwnRead<string>({
  name: 'read-muted-keys',
  types: { userId: 'bigint', nowMs: 'float8' },
  text: `SELECT ${KEYS} FROM muted_words WHERE user_id = :userId AND ${holdsAt(':nowMs')}`,
});

const readKeysOfMany = byOwners<{ id: bigint; keys: string }>(
  'read-muted-keys-of-many',
  `SELECT user_id AS id, ${KEYS} AS keys FROM muted_words`,
  'user_id',
  `AND ${holdsAt('$2::float8')} GROUP BY user_id`,
);

// A compiled pattern takes some tens of times the room of its text.
const compiled = new LRUCache<string, Matcher>({
  maxSize: 2 ** 20,
  sizeCalculation: (_matcher, keys) => keys.length + 50,
  memoMethod: (keys) => matcherOf(keys.split('\n')),
});

const matcherOnce = perRequestByKey<bigint, Promise<Matcher | null>>();

export const loadMutedWords = (context: Context, userId: bigint): Promise<Matcher | null> =>
  matcherOnce(context, userId, async () => {
    const keys = await readKeys(context.platform.db, { userId, nowMs: Date.now() });
    return keys === null ? null : compiled.memo(keys);
  });

/** For another account's post: the viewer's muted words, if there are any. The posts may have different viewers. */
export const MUTED_WORDS = defineFact(
  ({ viewerId, authorId }) => (viewerId === authorId ? null : viewerId),
  async (context, ids) => {
    if (ids.every((id) => id === ids[0]))
      return Array<Matcher | null>(ids.length).fill(await loadMutedWords(context, ids[0] as bigint));
    const rows = await context.platform.db.lookUp(readKeysOfMany, ids, Date.now());
    const matchers = new Map(rows.map(({ id, keys }) => [id, compiled.memo(keys)]));
    return ids.map((id) => matchers.get(id) ?? null);
  },
  loadMutedWords,
);

export const NO_MUTED_WORD: Rule = {
  name: 'no muted word',
  cause: 'it, or a post that it quotes, has a word that this account has muted',
  needs: [needWhen(MUTED_WORDS, (post) => MUTED_WORDS.of(post) !== null, QUOTED)],
  allows(post, viewer) {
    const matches = MUTED_WORDS.of(post);
    if (!matches) return true;
    // A hidden post does not count, or muting a word would tell whether that post has it.
    const quoted = shownQuoteOf(post, viewer);
    return !matches(post.row) && !(quoted && matches(quoted.row));
  },
};

/** What an account has chosen not to hear, in its feeds and its inbox. */
export const MUTE_RULES: Rule[] = [
  {
    name: 'not muted',
    cause: 'this account has muted its author or the reposter',
    isByAuthor: true,
    allows: ({ relationship, repost, now }) =>
      !isMuted(relationship, now) && !(repost && isMuted(repost.relationship, now)),
  },
  NO_MUTED_WORD,
];

/** The home feed, For you and a space's feed leave out quotes of muted accounts too. */
export const FEED_MUTE_RULES: Rule[] = [...MUTE_RULES, noMutedQuote()];
