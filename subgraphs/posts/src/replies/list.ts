import { defineActorSource, timeOfId } from '@fanline/platform';
import type { ActorPosition, Association, Connection, Context, PageArgs } from '@fanline/platform';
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

function defineList(association: Association): List {
  const repliesTo = defineActorSource(association, REPLYING, { isOldestFirst: true });
  return async (context, post, args) => {
    const replies = repliesTo(context, keyText(post), (await viewerOf(context)).id);
    return pageOfPosts(context, args, {
      rules: [NO_MUTED_REPLIER],
      start: args.after == null ? BOTTOM : parsePostCursor(args.after),
      async source(after, limit) {
        const batch = await replies({ actor: keyText(after), since: timeOfId(after.id) }, limit);
        return batch && { candidates: batch.candidates.map(toKey), next: batch.next && toKey(batch.next) };
      },
    });
  };
}

export const listReplies = defineList(REPLIES);
export const listThread = defineList(THREADS);
