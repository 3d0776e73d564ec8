// The tags that an account follows.
import {
  badInput,
  defineGate,
  defineRateLimit,
  Refusal,
  type Context,
  type EventKind,
} from '@fanline/platform';
import { asOwner, defineErasure, tagName, tagRoute, tagsIn, withoutHash } from '@fanline/posts';
import { countRouteChange, requireWriter } from '@fanline/users';

export const MOST_FOLLOWED_TAGS = 100;

/** `other` is the `tagRoute`. It tells the account's listeners, and is in no log. */
export const tagFollowed: EventKind<{ other: string; sinceMs: number | null }> = {
  name: 'tag.followed',
  lane: 'graph',
};

/** The previous release would leave the tag's posts out of the feed, and an erased account's tags behind. */
export const tagsGate = defineGate('Following a tag');

const followsPerMinute = defineRateLimit(
  'follows of tags in a minute',
  60,
  (config) => config.FOLLOWS_PER_MINUTE,
);

/** The name under which the tag is stored. */
export function checkTag(field: string, typed: string): string {
  const written = `#${withoutHash(typed)}`;
  const [tag] = written.length <= 1000 ? tagsIn(written) : [];
  if (tag?.start !== 0 || tag.end !== written.length)
    throw badInput(field, 'must be a tag: one word of up to 100 characters, with at least one letter');
  return tag.name;
}

export async function listTags({ platform }: Context, userId: bigint): Promise<string[]> {
  const orderBy = [{ createdAt: 'desc' as const }, { tag: 'asc' as const }];
  return (await platform.db.prisma.followedTag.findMany({ where: { userId }, orderBy })).map(
    ({ tag }) => tag,
  );
}

export async function followTag(context: Context, name: string): Promise<string[]> {
  const { id: userId } = await requireWriter(context);
  const tag = checkTag('name', name);
  await tagsGate(context.platform);
  const followed = await listTags(context, userId);
  if (followed.includes(tag)) return followed;
  await followsPerMinute(context, String(userId));
  await asOwner(context, async (tx, _userId, emit) => {
    const [{ followedTag }, createdAt] = [tx.prisma, new Date()];
    await followedTag.createMany({ data: { userId, tag, createdAt }, skipDuplicates: true });
    if ((await followedTag.count({ where: { userId } })) > MOST_FOLLOWED_TAGS)
      throw new Refusal('LIMIT_EXCEEDED', `An account may follow at most ${MOST_FOLLOWED_TAGS} tags`);
    await countRouteChange(tx, userId);
    emit(tagFollowed, userId, { other: String(tagRoute(tag)), sinceMs: createdAt.getTime() });
  });
  return listTags(context, userId);
}

export async function unfollowTag(context: Context, name: string): Promise<string[]> {
  const tag = tagName(withoutHash(name));
  const id = await asOwner(context, async (tx, userId) => {
    if (tag !== null && (await tx.prisma.followedTag.deleteMany({ where: { userId, tag } })).count > 0)
      await countRouteChange(tx, userId);
    return userId;
  });
  return listTags(context, id);
}

export const eraseFollowedTags = defineErasure('followed-tags', async ({ prisma }, userId) => {
  await prisma.followedTag.deleteMany({ where: { userId } });
});
