import { checkKinds, defineOwnRead, pageSize, toConnection } from '@fanline/platform';
import type { Connection, Context, PageArgs } from '@fanline/platform';
import { canReadSpace, JOINED, loadAccesses, parseSpaceId, parseUserId, viewerOf } from '@fanline/users';
import type { Viewer } from '@fanline/users';
import { parsePostCursor } from '../hydration/key.ts';
import { matcherOf } from '../muted-words/match.ts';
import { FEED_MUTE_RULES } from '../muted-words/rule.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import { selectedIn } from '../pipeline/selection.ts';
import { isForEveryone, isLimited } from '../policy/audience.ts';
import { hasExpired } from '../policy/expiry.ts';
import { isListedIn, PLACES } from '../policy/placement.ts';
import { needsOf, type Rule } from '../policy/rule.ts';
import { feedOf, listOfFeed } from '../sources/feed.ts';
import type { Filter } from '../sources/filter.ts';
import { parseQuery, type Query } from './query.ts';
import { termOf, termOfPiece } from './terms.ts';
import { newestVisible } from './visible.ts';
import { piecesOfKey } from './words.ts';

interface SearchArgs extends PageArgs {
  text: string;
  authorId?: string | null;
  spaceId?: string | null;
  kinds?: string[] | null;
}

/** An author may see their own replies and expired posts, and so finds them. */
const ALL_BUT_REPOSTS: Omit<Filter, 'kinds'> = { reposts: false, replies: true, expired: true };

const IN_SCOPE: Rule = {
  name: "for everyone, the reader's own, or in one of the reader's spaces",
  needs: [PLACES],
  allows: (post, viewer) =>
    !isLimited(post) &&
    (isForEveryone(post) ||
      post.authorId === viewer.id ||
      (PLACES.of(post) ?? []).some(
        (access) =>
          access.state === JOINED && canReadSpace(viewer, access) && isListedIn(post, access.space.id),
      )),
};

const readJoined = defineOwnRead<string[]>({
  name: 'read-joined-spaces',
  types: { userId: 'bigint' },
  text: `SELECT array_agg(space_id::text) FROM memberships WHERE user_id = :userId AND state = ${JOINED}`,
});

/** IN_SCOPE, as terms. */
async function scopesOf({ platform }: Context, { id: userId }: Viewer): Promise<number[]> {
  if (userId === null) return [termOf('for everyone')];
  const spaceIds = (await readJoined(platform.db, { userId })) ?? [];
  return [
    termOf('for everyone'),
    termOf('author', userId),
    ...spaceIds.map((id) => termOf('for members', id)),
  ];
}

/** What a post must be: as terms that narrow the index, and as the rule that decides. */
interface Condition {
  terms: number[];
  rule: Rule;
}

/** Each further piece costs a look into the index, and narrows little. */
const MOST_PIECES = 32;

function matching({ wanted, unwanted }: Query): Condition {
  const matchers = wanted.map((key) => matcherOf([key]));
  const hasUnwanted = unwanted.length > 0 ? matcherOf(unwanted) : () => false;
  const longestFirst = [...new Set(wanted.flatMap(piecesOfKey))].toSorted((a, b) => b.length - a.length);
  return {
    terms: longestFirst.slice(0, MOST_PIECES).map(termOfPiece),
    rule: { name: 'matches', allows: ({ row }) => matchers.every((has) => has(row)) && !hasUnwanted(row) },
  };
}

function byAuthor(publicId: string): Condition | null {
  const id = parseUserId(publicId);
  if (id === null) return null;
  return {
    terms: [termOf('author', id)],
    rule: { name: 'by the author', allows: (post) => post.authorId === id },
  };
}

/** Only those who may read a space learn which public posts are in it. */
async function inSpace(context: Context, viewer: Viewer, publicId: string): Promise<Condition | null> {
  const id = parseSpaceId(publicId);
  const [access] = id === null ? [] : await loadAccesses(context, viewer.id, [id]);
  if (id === null || !access || !canReadSpace(viewer, access)) return null;
  return {
    terms: [termOf('space', id)],
    rule: { name: 'in the space', allows: (post) => isListedIn(post, id) && !hasExpired(post, post.now) },
  };
}

export async function searchPosts(context: Context, args: SearchArgs): Promise<Connection<PostEdge>> {
  const [query, kinds] = [parseQuery(args.text), checkKinds(args.kinds)];
  const [size, before] = [pageSize(args), parsePostCursor(args.after)];
  const viewer = await viewerOf(context);
  const conditions = [
    ...(args.authorId == null ? [] : [byAuthor(args.authorId)]),
    ...(args.spaceId == null ? [] : [await inSpace(context, viewer, args.spaceId)]),
    matching(query),
  ];
  if (!conditions.every((each) => each !== null)) return toConnection([], size, args, null);
  const sought = { allOf: conditions.flatMap(({ terms }) => terms), scopes: await scopesOf(context, viewer) };
  const rules = [...FEED_MUTE_RULES, ...conditions.map(({ rule }) => rule)];
  const newest = newestVisible(viewer, sought, [...selectedIn(context), ...needsOf(rules)]);
  const feed = feedOf(viewer, [{ rule: IN_SCOPE, newest }], { kinds, ...ALL_BUT_REPOSTS }, rules);
  return pageOfPosts(context, args, { isSearch: true, ...listOfFeed(context, feed, before) });
}
