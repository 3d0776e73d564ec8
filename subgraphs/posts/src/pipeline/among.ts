// The newest posts of a known set of authors, at one index probe for each of those.
import type { Platform, Statement } from '@fanline/platform';
import { candidatesOfTags } from './cache.ts';
import { filterValues, forEachFilter, WHOLE_FEED } from './filter.ts';
import type { Candidate } from './load.ts';
import { narrow, narrowSql, newestPosts, newestTagsSql, rangeValues, type Wanted } from './newest.ts';

const readTags = forEachFilter(
  ['bigint[]', ...Array<string>(6).fill('bigint')],
  (narrowing): Statement<{ tagged: [tag: string, null][] }> => {
    const authors = narrowSql('SELECT unnest($1::bigint[]) AS author_id', 'SELECT', narrowing);
    return {
      name: `read-newest-among-${narrowing.name}`,
      text: `SELECT ${newestTagsSql(narrowing, authors, 'NULL', 'given.oldest_id')} AS tagged`,
    };
  },
);

/** Deleted authors are left out, and so are suspended ones but `keptId`. */
export async function newestAmong(platform: Platform, wanted: Wanted, keptId: bigint): Promise<Candidate[]> {
  const { authorIds, range, limit, filter = WHOLE_FEED } = wanted;
  if (platform.db.isPlain) {
    const values = [`{${authorIds.join()}}`, ...rangeValues(wanted), keptId, ...filterValues(filter)];
    const [row] = await platform.db.query(readTags(filter), ...values);
    return candidatesOfTags(platform, row?.tagged ?? [], () => undefined);
  }
  const narrowed = await narrow(platform, wanted, keptId);
  const candidates = await newestPosts(platform, narrowed, keptId);
  // A post that goes between the two statements must not make the answer look like the end of the list.
  const isCutShort = candidates.length < limit && narrowed.range.oldest !== range.oldest;
  return isCutShort ? newestAmong(platform, wanted, keptId) : candidates;
}
