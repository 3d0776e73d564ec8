// A listed space is found by the start of any word of its name, as an account is.
import { batchOf, checkKinds, type Context, type PageArgs, type Statement } from '@fanline/platform';
import { cursorOfMatch, matchAt, prefixIn, type Match } from '../search/find.ts';
import { endOfPrefix, termsOf } from '../search/terms.ts';
import type { Space } from '../visibility/spaces.ts';
import { pageOfSpaces, type SpaceConnection } from './find.ts';

/** A space that is not listed has none, so no search passes over it. */
export const termsOfSpace = ({ name, isListed }: Pick<Space, 'name' | 'isListed'>): string[] =>
  isListed ? termsOf({ handle: '', displayName: name }) : [];

const readMatches: Statement<Match> = {
  name: 'find-spaces',
  text: `SELECT space_id AS id, term, false AS "isFollowed" FROM space_terms
    WHERE (term, space_id) > ($1, $2) AND term < $3 AND term <> '' ORDER BY term, space_id LIMIT $4`,
};

export function findSpaces(
  context: Context,
  args: PageArgs & { text: string; kinds?: string[] | null },
): Promise<SpaceConnection> {
  const [prefix, kinds] = [prefixIn(args.text), checkKinds(args.kinds)];
  return pageOfSpaces<Match>(context, args, {
    start: matchAt(args.after, prefix),
    source: async ({ term, id }, limit) =>
      batchOf(await context.platform.db.query(readMatches, term, id, endOfPrefix(prefix), limit), limit),
    // One that matches twice is listed at its first term.
    holds: ({ term }, space) =>
      term === termsOfSpace(space).find((each) => each.startsWith(prefix)) &&
      (kinds?.includes(space.kind) ?? true),
    cursorOf: cursorOfMatch,
  });
}
