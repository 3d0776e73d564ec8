import { byOwners, defineLoader, type Context } from '@fanline/platform';
import { LRUCache } from 'lru-cache';
import { defineFact, needWhen } from '../hydration/facts.ts';
import type { Rule } from '../policy/rule.ts';
import { ifVisible } from '../policy/seeing.ts';
import { QUOTED } from '../quotes/quoted.ts';
import { matcherOf, type Matcher } from './match.ts';

/** An account's keys come as one text, with a line for each. */
const readKeys = byOwners<{ id: bigint; keys: string }>(
  'read-muted-keys',
  `SELECT user_id AS id, string_agg(key, E'\\n') AS keys FROM muted_words`,
  'user_id',
  'AND (until IS NULL OR until > $2) GROUP BY user_id',
);

const loadKeys = defineLoader<bigint, { id: bigint; keys: string }>({
  fetch: (db, ids) => db.lookUp(readKeys, ids, new Date()),
  keyOf: ({ id }) => id,
});

// A compiled pattern takes some tens of times the room of its text.
const compiled = new LRUCache<string, Matcher>({
  maxSize: 2 ** 20,
  sizeCalculation: (_matcher, keys) => keys.length + 50,
  memoMethod: (keys) => matcherOf(keys.split('\n')),
});

export async function loadMutedWords(context: Context, userId: bigint): Promise<Matcher | null> {
  const row = await loadKeys(context, userId);
  return row && compiled.memo(row.keys);
}

/** For another account's post: the viewer's muted words, if there are any. The posts may have different viewers. */
export const MUTED_WORDS = defineFact(
  ({ viewerId, authorId }) => (viewerId === authorId ? null : viewerId),
  async (context, ids) =>
    ids.every((id) => id === ids[0])
      ? Array<Matcher | null>(ids.length).fill(await loadMutedWords(context, ids[0] as bigint))
      : (await loadKeys.freshMany(context.platform, ids)).map((row) => row && compiled.memo(row.keys)),
);

export const NO_MUTED_WORD: Rule = {
  name: 'no muted word',
  cause: 'it, or a post that it quotes, has a word that this account has muted',
  needs: [needWhen(MUTED_WORDS, (post) => MUTED_WORDS.of(post) !== null, QUOTED)],
  allows(post, viewer) {
    const matches = MUTED_WORDS.of(post);
    if (!matches) return true;
    // A hidden post does not count, or muting a word would tell whether that post has it.
    const quoted = ifVisible(QUOTED.of(post), viewer);
    return !matches(post) && !(quoted && matches(quoted));
  },
};
