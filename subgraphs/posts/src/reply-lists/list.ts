import {
  batchOf,
  decodeCursor,
  defineActorSource,
  defineLoader,
  defineRead,
  encodeCursor,
  keptInMemory,
  loadOwnLinks,
  MAX_PAGE,
  pageSize,
  timeOfId,
} from '@fanline/platform';
import type {
  ActorPosition,
  Association,
  Connection,
  Context,
  Loader,
  PageArgs,
  Source,
} from '@fanline/platform';
import { isMuted, viewerOf } from '@fanline/users';
import type { GraphQLResolveInfo } from 'graphql';
import type { PostOrder } from '../generated/resolvers.ts';
import { BOTTOM, keyInText, keyOf, keyText, parsePostCursor, TOP, type PostKey } from '../hydration/key.ts';
import type { ShownRow } from '../hydration/post.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import type { Rule } from '../policy/rule.ts';
import { REPLIES, REPLYING, THREADS } from '../replies/associations.ts';
import { topFirst } from '../top/list.ts';
import { TOP_REPLIES } from '../top/rankings.ts';

type Page = Promise<Connection<PostEdge>>;

const toKey = ({ actor }: ActorPosition): PostKey => keyInText(actor);

/** Whoever opens a muted account's own thread wants to read that account. */
const NO_MUTED_REPLIER: Rule = {
  name: 'not muted',
  allows: ({ authorId, rootAuthorId, relationship, now }) =>
    authorId === rootAuthorId || !isMuted(relationship, now),
};

/** Enough for the largest first page. */
const FIRST = MAX_PAGE + 1;

/** A post's first replies in one order. They come from the index, so the policy may find one deleted. */
function defineFirstReplies(
  { tables: { index } }: Association,
  direction: 'ASC' | 'DESC',
): Loader<string, { post: string; keys: PostKey[] }> {
  const read = defineRead<PostKey>({
    name: `read-first-${index}-${direction}`,
    types: { authorId: 'bigint', id: 'bigint' },
    text: `SELECT reply_id AS id, replier_id AS "authorId" FROM ${index} WHERE author_id = :authorId AND post_id = :id
      AND state = ${REPLYING} ORDER BY since ${direction}, replier_id ${direction}, reply_id ${direction} LIMIT ${FIRST}`,
    ofEach: true,
    mostCalls: 100,
    isShort: true,
  });
  return keptInMemory(
    index,
    defineLoader({
      fetch: (db, posts) =>
        Promise.all(posts.map(async (post) => ({ post, keys: await read(db, { ...keyInText(post) }) }))),
      keyOf: ({ post }) => post,
    }),
  );
}

/** `start` is BOTTOM for the oldest first, and TOP for the newest first. */
function defineSource(
  association: Association,
  start: PostKey,
): (context: Context, post: PostKey) => Source<PostKey> {
  const isOldestFirst = start === BOTTOM;
  const repliesTo = defineActorSource(association, REPLYING, { isOldestFirst });
  const loadFirst = defineFirstReplies(association, isOldestFirst ? 'ASC' : 'DESC');
  return (context, post) => async (after, limit) => {
    const [target, { id: viewerId }] = [keyText(post), await viewerOf(context)];
    // The index may lack a reply that the caller has just written.
    if (
      after === start &&
      limit <= FIRST &&
      !(await loadOwnLinks(association, context, viewerId)).has(target)
    )
      return batchOf((await loadFirst(context, target))?.keys.slice(0, limit) ?? [], limit);
    const position = { actor: keyText(after), since: timeOfId(after.id) };
    const batch = await repliesTo(context, target, viewerId)(position, limit);
    return batch && { candidates: batch.candidates.map(toKey), next: batch.next && toKey(batch.next) };
  };
}

const [oldestReplies, newestReplies] = [defineSource(REPLIES, BOTTOM), defineSource(REPLIES, TOP)];
const oldestInThread = defineSource(THREADS, BOTTOM);

const rules = [NO_MUTED_REPLIER];

const oldestFirst = (context: Context, args: PageArgs, source: Source<PostKey>): Page =>
  pageOfPosts(context, args, {
    rules,
    source,
    start: args.after == null ? BOTTOM : parsePostCursor(args.after),
  });

const NEWEST_CURSOR = 'newest-reply';

function newestFirst(context: Context, args: PageArgs, source: Source<PostKey>): Page {
  const given = args.after == null ? null : decodeCursor(NEWEST_CURSOR, args.after);
  return pageOfPosts(context, args, {
    rules,
    source,
    start: given ? { id: given[0], authorId: given[1] } : TOP,
    cursorOf: ({ id, authorId }) => encodeCursor(NEWEST_CURSOR, id, authorId),
  });
}

export async function listReplies(
  post: PostKey,
  args: PageArgs & { order?: PostOrder | null },
  context: Context,
  info: GraphQLResolveInfo,
): Page {
  const { order, after } = args;
  if (order === 'NEWEST') return newestFirst(context, args, newestReplies(context, post));
  if (order !== 'TOP') return oldestFirst(context, args, oldestReplies(context, post));
  // A bad size is refused before the work of ranking.
  pageSize(args);
  const page = {
    ranking: TOP_REPLIES,
    list: keyText(post),
    newest: newestReplies(context, post),
    after,
    info,
  };
  return pageOfPosts(context, args, { rules, ...(await topFirst(context, page)) });
}

export const listThread = async (post: ShownRow, args: PageArgs, context: Context): Page =>
  oldestFirst(context, args, oldestInThread(context, keyOf(post.rootAuthorId, post.rootId) ?? post));
