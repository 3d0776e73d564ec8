import {
  batchOf,
  defineActorSource,
  defineLoader,
  defineRead,
  keptInMemory,
  loadOwnLinks,
  MAX_PAGE,
  timeOfId,
} from '@fanline/platform';
import type { ActorPosition, Association, Connection, Context, Loader, PageArgs } from '@fanline/platform';
import { isMuted, viewerOf } from '@fanline/users';
import { BOTTOM, keyInText, keyText, parsePostCursor, type PostKey } from '../hydration/key.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import type { Rule } from '../policy/rule.ts';
import { REPLIES, REPLYING, THREADS } from './associations.ts';

type List = (context: Context, post: PostKey, args: PageArgs) => Promise<Connection<PostEdge>>;

const toKey = ({ actor }: ActorPosition): PostKey => keyInText(actor);

/** Whoever opens a muted account's own thread wants to read that account. */
const NO_MUTED_REPLIER: Rule = {
  name: 'not muted',
  allows: ({ authorId, rootAuthorId, relationship, now }) =>
    authorId === rootAuthorId || !isMuted(relationship, now),
};

/** Enough for the largest first page. */
const FIRST = MAX_PAGE + 1;

/** A post's first replies, oldest first. They come from the index, so the policy may find one deleted. */
function defineFirstReplies({
  tables: { index },
}: Association): Loader<string, { post: string; keys: PostKey[] }> {
  const read = defineRead<PostKey>({
    name: `read-first-${index}`,
    types: { authorId: 'bigint', id: 'bigint' },
    text: `SELECT reply_id AS id, replier_id AS "authorId" FROM ${index} WHERE author_id = :authorId AND post_id = :id
      AND state = ${REPLYING} ORDER BY since, replier_id, reply_id LIMIT ${FIRST}`,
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

function defineList(association: Association): List {
  const repliesTo = defineActorSource(association, REPLYING, { isOldestFirst: true });
  const loadFirst = defineFirstReplies(association);
  return async (context, post, args) => {
    const [target, { id: viewerId }] = [keyText(post), await viewerOf(context)];
    const replies = repliesTo(context, target, viewerId);
    return pageOfPosts(context, args, {
      rules: [NO_MUTED_REPLIER],
      start: args.after == null ? BOTTOM : parsePostCursor(args.after),
      async source(after, limit) {
        // The index may lack a reply that the caller has just written.
        if (
          after === BOTTOM &&
          limit <= FIRST &&
          !(await loadOwnLinks(association, context, viewerId)).has(target)
        )
          return batchOf((await loadFirst(context, target))?.keys.slice(0, limit) ?? [], limit);
        const batch = await replies({ actor: keyText(after), since: timeOfId(after.id) }, limit);
        return batch && { candidates: batch.candidates.map(toKey), next: batch.next && toKey(batch.next) };
      },
    });
  };
}

export const listReplies = defineList(REPLIES);
export const listThread = defineList(THREADS);
