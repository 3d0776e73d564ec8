// The work that visits many posts for the index of terms: its first fill, a change of privacy, an erasure, and the audit.
import { defineSweep, type EventKind, type SweepStep } from '@fanline/platform';
import { privacyChanged } from '@fanline/users';
import { keyInText, keyText, TOP } from '../hydration/key.ts';
import { defineIndexUpkeep } from '../posts/index-upkeep.ts';
import { readRecent } from '../posts/recent.ts';
import { findDrift, indexTerms, postsAtOnce, syncTerms } from './indexing.ts';

/**
 * A migration emits this for the stored posts, and `migrate --finish` for what the previous release has done since. It belongs to no
 * account, and so has the id 0.
 */
export const termsInstalled: EventKind = { name: 'post-search.installed', lane: 'sweep' };

const upkeep = defineIndexUpkeep({
  name: 'post-search',
  table: 'post_terms',
  mayBeIndexed: 'deleted_at IS NULL AND repost_id IS NULL',
  installed: termsInstalled,
  subscriber: indexTerms,
  postsAtOnce,
  findDrift,
  sync: syncTerms,
  describe: ({ wanted }) => (wanted ? 'has missing or stale terms' : 'must not be in the index'),
});

/** The posts that people look for most are found first, and the rows of one time lie together. */
const newestPostsFirst: SweepStep = {
  name: 'newest-posts',
  async run(platform, _event, after) {
    const [{ id, authorId }, size] = [after === null ? TOP : keyInText(after), postsAtOnce(platform.config)];
    const keys = await platform.db.query(readRecent, id, authorId, size);
    await syncTerms(platform, keys);
    const last = keys[size - 1];
    return last ? keyText(last) : null;
  },
};

export const indexAllTerms = defineSweep('index-all-post-terms', termsInstalled, [
  newestPostsFirst,
  upkeep.ofEveryone('index'),
]);

export const indexTermsOfAccount = defineSweep('index-post-terms-of-account', privacyChanged, [
  upkeep.ofAccount('posts'),
]);

export const eraseTerms = upkeep.ofAccount('index');

export const auditTerms = upkeep.audit;
