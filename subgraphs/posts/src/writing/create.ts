import {
  defineConditionalWrite,
  defineRateLimit,
  ID_TIME_SHIFT,
  inWriteQueue,
  Refusal,
} from '@fanline/platform';
import type { Context, Platform, PostRow, Statement } from '@fanline/platform';
import { isLiveSql, markAsHavingPosts, noAccount, requireStillLive, requireWriter } from '@fanline/users';
import type { Post } from '../hydration/post.ts';
import { SPACE } from '../policy/audience.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { requirePostTo } from '../posts/act.ts';
import { accountLock, countOnePostSql } from '../posts/count.ts';
import { postCreated, textOfKey, toPostChange } from '../posts/events.ts';
import { namesIn, tagRoute } from '../tags/find.ts';
import { changesOf } from '../sources/runs.ts';
import { digestOf } from './digest.ts';
import {
  checkCreatedAt,
  checkInput,
  toDraft,
  type CheckedInput,
  type Draft,
  type PostInput,
} from './draft.ts';
import { COLUMNS, type Column } from './fields.ts';
import { newlyMentioned } from './named.ts';

const postsPerMinute = defineRateLimit('posts in a minute', 60, (config) => config.POSTS_PER_MINUTE);

const WRITTEN: Omit<Column, 'initial'>[] = [
  { name: 'id', column: 'id', sql: 'bigint' },
  { name: 'clientId', column: 'client_id', sql: 'text' },
  ...COLUMNS,
];

const insertPost = defineConditionalWrite(
  'create-post',
  Object.fromEntries(WRITTEN.map(({ name, sql }) => [name, sql])),
  `written AS (
    INSERT INTO posts (author_id, ${WRITTEN.map(({ column }) => column).join()})
    SELECT :userId, ${WRITTEN.map(({ name }) => `:${name}`).join()} WHERE ${isLiveSql(':userId')}
    ON CONFLICT DO NOTHING RETURNING reply_to_id
  ), counted AS (
    UPDATE post_counts SET ${countOnePostSql(':audience')} WHERE user_id = :userId AND EXISTS (SELECT 1 FROM written WHERE reply_to_id IS NULL))`,
);

const readLastId: Statement<{ id: bigint }> = {
  name: 'read-last-post-id',
  text: 'SELECT id FROM posts WHERE author_id = $1 AND id >= $2 AND id < $3 ORDER BY id DESC LIMIT 1',
};

/** An id holds its time. This one follows those that the author already has in that millisecond. */
async function backdatedId({ db }: Platform, authorId: bigint, time: Date): Promise<bigint> {
  const ms = BigInt(time.getTime());
  const [last] = await db.query(readLastId, authorId, ms << ID_TIME_SHIFT, (ms + 1n) << ID_TIME_SHIFT);
  return (last?.id ?? ms << ID_TIME_SHIFT) + 1n;
}

/** The author's earlier post with the same clientId, if there is one. It is refused unless the input is a true repeat. */
async function findRepeated(
  { db }: Platform,
  authorId: bigint,
  input: CheckedInput,
): Promise<PostRow | null> {
  const { clientId } = input;
  const earlier =
    clientId === null ? null : await db.prisma.post.findFirst({ where: { authorId, clientId } });
  if (earlier?.deletedAt)
    throw new Refusal('CONFLICT', 'This clientId belongs to a deleted post', { field: 'clientId' });
  // The first attempt may have got this audience from its space.
  const asked = earlier?.audience === SPACE && !input.isAudienceGiven ? { ...input, audience: SPACE } : input;
  if (
    earlier &&
    (earlier.kind !== input.kind || (earlier.firstDigest ?? digestOf(earlier)) !== digestOf(asked))
  )
    throw new Refusal('CONFLICT', 'This clientId was used for other content', { field: 'clientId' });
  return earlier;
}

/** Null if the author has a post with this clientId, which is then not counted against the limit. */
async function store(
  context: Context,
  { row: draft, spaces, root }: Draft,
  createdAt: Date | null,
): Promise<PostRow | null> {
  const { platform } = context;
  const { authorId, clientId } = draft;
  const uncount = await postsPerMinute(context, String(authorId));
  for (const space of spaces) await markAsHavingPosts(platform, space);
  const tags = namesIn(draft.text);
  // A backdated post can have taken the id, and then the next turn has another.
  for (;;) {
    const post = {
      ...draft,
      id: await (createdAt ? backdatedId(platform, authorId, createdAt) : platform.ids.next()),
    };
    const values = { ...post, userId: authorId };
    const data = {
      ...toPostChange(post, root),
      backdated: createdAt ? 1 : undefined,
      quote: textOfKey(post.quoteAuthorId, post.quoteId),
      untagged: tags.length === 0 ? 1 : undefined,
      tags: (post.replyToId === null && tags.map(tagRoute).join()) || undefined,
      mentioned: newlyMentioned(post),
    };
    if (
      await insertPost(platform, {
        locks: [accountLock(authorId)],
        values,
        changed: changesOf(post),
        kind: postCreated,
        data,
      })
    )
      return post;
    if (clientId !== null && (await platform.db.prisma.post.count({ where: { authorId, clientId } })) > 0) {
      await uncount();
      return null;
    }
    await requireStillLive(platform, authorId);
  }
}

export async function createPost(context: Context, given: PostInput): Promise<VisiblePost> {
  const { platform } = context;
  const author = await requireWriter(context);
  const [input, createdAt] = [checkInput(given, platform.config), checkCreatedAt(context, given)];
  // A repeat succeeds even if it is over the limit, or if the post that it answers has been hidden since.
  let refusal: Refusal | undefined;
  const stored = await toDraft(context, author, input)
    .then((draft) => inWriteQueue(platform, author.id, () => store(context, draft, createdAt)))
    .catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      refusal = error;
      return null;
    });
  const row = stored ?? (await findRepeated(platform, author.id, input));
  if (!row) throw refusal ?? noAccount();
  const post: Post = { ...row, author };
  return requirePostTo(context, 'see', post);
}
