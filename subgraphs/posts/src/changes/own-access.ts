import type { Context } from '@fanline/platform';
import { readOwnAccess, type OwnAccess } from '@fanline/users';
import { hydrate } from '../hydration/facts.ts';
import type { PostKey } from '../hydration/key.ts';
import { loadStored } from '../hydration/load.ts';
import { ROOT } from '../policy/seeing.ts';
import { QUOTED } from '../quotes/quoted.ts';

/** For each key, the account's own rows about the post, about the post that it quotes, and about the roots of their threads. */
export async function loadOwnAccess(
  context: Context,
  userId: bigint,
  keys: PostKey[],
): Promise<OwnAccess[][]> {
  const posts = await loadStored(context, null, keys);
  await hydrate(
    context,
    posts.filter((post) => post !== null),
    [ROOT, QUOTED],
  );
  const linked = posts.map((post) =>
    [post, post && QUOTED.of(post)].flatMap((it) => [it, it && ROOT.of(it)]).filter((it) => it !== null),
  );
  const { ofAuthor, ofSpace } = await readOwnAccess(
    context.platform,
    userId,
    [...new Set(linked.flat().map(({ authorId }) => authorId))],
    [...new Set(linked.flat().flatMap(({ spaceIds }) => spaceIds))],
  );
  return linked.map((some) =>
    some.flatMap(({ authorId, spaceIds }) => [ofAuthor(authorId), ...spaceIds.map(ofSpace)]),
  );
}
