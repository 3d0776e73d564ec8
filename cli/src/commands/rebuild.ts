import { dropTimelines, raiseEpoch } from '@fanline/feed';
import { UsageError } from '@fanline/platform';
import { handleKey, withoutAt } from '@fanline/users';
import { withDatabase, withPlatform } from './with-stores.ts';

export async function rebuild(handle: string | undefined, { all = false }: { all?: boolean }): Promise<void> {
  if (all === (handle !== undefined)) throw new UsageError('Give either a handle or --all');
  if (handle === undefined) {
    await withDatabase((db) => raiseEpoch(db));
    return console.log('Every timeline refills at its next read.');
  }
  await withPlatform(async (platform) => {
    const owner = await platform.db.prisma.userKey.findUnique({
      where: { key: handleKey(withoutAt(handle)) },
    });
    if (!owner) throw new UsageError(`No account has the handle ${handle}`);
    await dropTimelines(platform, [String(owner.userId)]);
  });
  console.log(`The timeline of ${handle} refills at its next read.`);
}
