// A route is a way by which a post comes into a home feed: its author, a space or a tag. These are the last two.
import { defineLoader, defineOwnRead, keptInMemory, perRequestByKey, type Context } from '@fanline/platform';
import { homeSpaceIds } from '@fanline/users';
import { loadReaderCounts } from '../timelines/stamp.ts';

export interface Routes {
  spaceIds: bigint[];
  tags: string[];
}

const NO_ROUTES: Routes = { spaceIds: [], tags: [] };

const readTags = defineOwnRead<string[]>({
  name: 'read-followed-tags',
  types: { userId: 'bigint' },
  text: 'SELECT array_agg(tag) FROM followed_tags WHERE user_id = :userId',
});

/** The key is the reader's id and the count of their changes. Each change so leads to another row, and needs no entry in the journal. */
const loadVersion = keptInMemory(
  'routes',
  defineLoader<string, Routes & { version: string }>({
    fetch: (db, versions) =>
      Promise.all(
        versions.map(async (version) => {
          const userId = BigInt(String(version.split(':')[0]));
          const [spaceIds, tags] = await Promise.all([homeSpaceIds(db, userId), readTags(db, { userId })]);
          return { version, spaceIds, tags: tags ?? [] };
        }),
      ),
    keyOf: ({ version }) => version,
  }),
);

const routesOnce = perRequestByKey<bigint, Promise<Routes>>();

/** As they were at some moment since the request began. */
export const loadRoutes = (context: Context, readerId: bigint): Promise<Routes> =>
  routesOnce(context, readerId, async () => {
    const { routeChanges } = await loadReaderCounts(context, readerId);
    return (routeChanges > 0 && (await loadVersion(context, `${readerId}:${routeChanges}`))) || NO_ROUTES;
  });
