// A listed space is found by the start of any word of its name, as an account is.
import { batchOf, checkKinds, defineRead, type Context, type PageArgs } from '@fanline/platform';
import { cursorOfMatch, matchAt, prefixIn, type Match } from '../search/find.ts';
import { endOfPrefix, termsOf } from '../search/terms.ts';
import type { Space } from '../visibility/spaces.ts';
import { pageOfSpaces, type SpaceConnection } from './find.ts';

/** A space that is not listed has none, so no search passes over it. */
export const termsOfSpace = ({ name, isListed }: Pick<Space, 'name' | 'isListed'>): string[] =>
  isListed ? termsOf({ handle: '', displayName: name }) : [];

const ORDER = 'ORDER BY term, id LIMIT :limit';

const matchesSql = (
  where: string,
): string => `SELECT space_id AS id, term, false AS "isFollowed" FROM space_terms
  WHERE ${where} AND (term, space_id) > (:term, :id) AND term < :end ${ORDER}`;

const types = { term: 'text', id: 'bigint', end: 'text', limit: 'bigint', kinds: 'text[]' };

const readOfAllKinds = defineRead<Match>({
  name: 'find-spaces',
  types,
  text: matchesSql(`term <> ''`),
  mostCalls: 1,
});

const readByKind = defineRead<Match>({
  name: 'find-spaces-by-kind',
  types,
  text: `SELECT of_kind.* FROM unnest(:kinds) AS wanted_kind, LATERAL (${matchesSql(`kind <> '' AND kind = wanted_kind`)}) AS of_kind ${ORDER}`,
  sharded: matchesSql(`kind <> '' AND kind = ANY(:kinds)`),
  mostCalls: 1,
});

export function findSpaces(
  context: Context,
  args: PageArgs & { text: string; kinds?: string[] | null },
): Promise<SpaceConnection> {
  const [prefix, kinds] = [prefixIn(args.text), checkKinds(args.kinds)];
  return pageOfSpaces<Match>(context, args, {
    start: matchAt(args.after, prefix),
    async source({ term, id }, limit) {
      const values = { term, id, end: endOfPrefix(prefix), limit, kinds: kinds ?? [] };
      return batchOf(await (kinds ? readByKind : readOfAllKinds)(context.platform.db, values), limit);
    },
    // One that matches twice is listed at its first term.
    holds: ({ term }, space) =>
      space.moderation === 'CLEAR' &&
      term === termsOfSpace(space).find((each) => each.startsWith(prefix)) &&
      (kinds?.includes(space.kind) ?? true),
    cursorOf: cursorOfMatch,
  });
}
