import { filterMap, isOutage, type Context } from '@fanline/platform';
import { loadPost, type PostEdge, type PostKey } from '@fanline/posts';
import { requireAccount } from '@fanline/users';
import { feedEdgeOf } from './feed.ts';
import { listenersOf } from './notices.ts';

export async function subscribeToFeed(context: Context): Promise<AsyncIterable<PostEdge>> {
  const { id } = await requireAccount(context);
  // A post may have waited for a slow reader, so the rules are applied again, on fresh rows, as it leaves.
  const edgeNow = async (key: PostKey): Promise<PostEdge | null> => {
    context.loaded.clear();
    const post = await loadPost(context, key);
    return post && feedEdgeOf(context, post);
  };
  return filterMap(listenersOf(context.platform).open(id), (key) =>
    edgeNow(key).catch((err: unknown) => {
      context.log[isOutage(err) ? 'warn' : 'error']({ err }, 'dropped a notice');
      return null;
    }),
  );
}
