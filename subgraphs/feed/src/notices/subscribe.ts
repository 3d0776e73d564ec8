import { filterMap, isOutage, type Context } from '@fanline/platform';
import type { PostEdge, PostKey } from '@fanline/posts';
import { requireAccount } from '@fanline/users';
import { feedEdgeOf } from '../home/feed.ts';
import { listenersOf } from './listeners.ts';

export async function subscribeToFeed(context: Context): Promise<AsyncIterable<PostEdge>> {
  const { id } = await requireAccount(context);
  // A post may have waited for a slow listener, so the rules are applied again, on fresh rows, as it leaves.
  const edgeNow = (key: PostKey): Promise<PostEdge | null> => {
    context.loaded.clear();
    return feedEdgeOf(context, key);
  };
  return filterMap(listenersOf(context.platform).open(id), (key) =>
    edgeNow(key).catch((err: unknown) => {
      context.log[isOutage(err) ? 'warn' : 'error']({ err }, 'dropped a notice');
      return null;
    }),
  );
}
