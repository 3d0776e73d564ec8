import {
  defineConditionalWrite,
  defineRateLimit,
  ID_TIME_SHIFT,
  inWriteQueue,
  Refusal,
  timeOfId,
} from '@fanline/platform';
import type { Context, Platform, PostRow, RateLimit, Statement } from '@fanline/platform';
import {
  casesLock,
  hasBellsSql,
  HOLD,
  isChecked,
  loadAccount,
  markAsHavingPosts,
  noAccount,
  refuseIfSuspended,
  requireStillLive,
  requireWriter,
  type Account,
} from '@fanline/users';
import { publicPostId } from '../hydration/key.ts';
import type { Post } from '../hydration/post.ts';
import { SPACE } from '../policy/audience.ts';
import { CLEAR, HELD } from '../policy/moderation.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { requirePostTo } from '../posts/act.ts';
import { accountLock, countedAsSql, countOnePostSql } from '../posts/count.ts';
import { postCreated } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';
import { checkPost } from './checking.ts';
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
import { toCreation } from './named.ts';

const postsPerMinute = defineRateLimit('posts in a minute', 60, (config) => config.POSTS_PER_MINUTE);

const WRITTEN: Omit<Column, 'initial'>[] = [
  { name: 'id', column: 'id', sql: 'bigint' },
  { name: 'clientId', column: 'client_id', sql: 'text' },
  ...COLUMNS,
];

const TYPES = Object.fromEntries(WRITTEN.map(({ name, sql }) => [name, sql]));

const STEPS = `written AS (
    INSERT INTO posts (author_id, ${WRITTEN.map(({ column }) => column).join()})
    SELECT :userId, ${WRITTEN.map(({ name }) => `:${name}`).join()}
    WHERE EXISTS (SELECT 1 FROM users WHERE id = :userId AND NOT deleted AND NOT suspended)
    ON CONFLICT DO NOTHING RETURNING reply_to_id
  ), counted AS (
    UPDATE post_counts SET ${countOnePostSql(countedAsSql(':audience', ':moderation', ':isExpired'))}
    WHERE user_id = :userId AND EXISTS (SELECT 1 FROM written WHERE reply_to_id IS NULL))`;

/** The event says if the author has bells, so that most posts cost the inbox no read. */
const PAYLOAD = `:eventData || CASE WHEN ${hasBellsSql(':userId')} THEN '{"bells": 1}'::jsonb ELSE '{}' END`;

const insertPost = defineConditionalWrite('create-post', TYPES, STEPS, PAYLOAD);
const insertHeld = defineConditionalWrite(
  'create-held-post',
  { ...TYPES, ...HOLD.types },
  `${STEPS}, ${HOLD.steps}`,
);

const readByClientId: Statement<object> = {
  name: 'find-post-by-client-id',
  text: 'SELECT FROM posts WHERE author_id = $1 AND client_id = $2',
};

const isStored = async ({ db }: Platform, authorId: bigint, clientId: string | null): Promise<boolean> =>
  clientId !== null && (await db.lookUp(readByClientId, authorId, clientId)).length > 0;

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
  const asked =
    earlier?.audience === SPACE && input.given.audience == null ? { ...input, audience: SPACE } : input;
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
  { row: draft, spaces, root, holdMessage }: Draft,
  createdAt: Date | null,
  limit: RateLimit,
): Promise<PostRow | null> {
  const { platform } = context;
  const { authorId, clientId } = draft;
  const uncount = await limit(context, String(authorId));
  for (const space of spaces) await markAsHavingPosts(platform, space);
  // A backdated post can have taken the id, and then the next turn has another.
  for (;;) {
    const post = {
      ...draft,
      id: await (createdAt ? backdatedId(platform, authorId, createdAt) : platform.ids.next()),
    };
    const hold = post.moderation === HELD && {
      targetId: publicPostId(post),
      holdMessage,
      heldAt: timeOfId(post.id),
    };
    const isWritten = await (hold ? insertHeld : insertPost)(platform, {
      locks: hold ? [accountLock(authorId), casesLock(authorId)] : [accountLock(authorId)],
      values: { userId: authorId, ...post, ...hold },
      changed: changesOf(post),
      kind: postCreated,
      data: { backdated: createdAt ? 1 : undefined, ...toCreation(post, root) },
    });
    if (isWritten) return post;
    if (await isStored(platform, authorId, clientId)) {
      await uncount();
      return null;
    }
    await requireStillLive(platform, authorId);
    refuseIfSuspended(await loadAccount.fresh(platform, authorId));
  }
}

/** As `store`, with all that comes before it. The account's other writes do not wait for the check. */
async function checkAndStore(
  context: Context,
  author: Account,
  input: CheckedInput,
  createdAt: Date | null,
): Promise<PostRow | null> {
  const { platform } = context;
  let [draft, limit] = [await toDraft(context, author, input), postsPerMinute];
  if (isChecked(context)) {
    if (await isStored(platform, author.id, input.clientId)) return null;
    const counted = await postsPerMinute(context, String(author.id));
    limit = () => Promise.resolve(counted);
    const { verdict, message, labels = [], serverData = null } = await checkPost(context, draft.row, null);
    // A block or a ban may have come while the check was asked.
    draft = await toDraft(context, author, input);
    Object.assign(draft.row, {
      moderation: verdict === 'hold' ? HELD : CLEAR,
      moderatorLabels: labels,
      serverData,
    });
    draft.holdMessage = message;
  }
  return inWriteQueue(platform, author.id, () => store(context, draft, createdAt, limit));
}

export async function createPost(context: Context, given: PostInput): Promise<VisiblePost> {
  const { platform } = context;
  const author = await requireWriter(context);
  const [input, createdAt] = [checkInput(given, platform.config), checkCreatedAt(context, given)];
  // A repeat succeeds even if it is over the limit, or if the post that it answers has been hidden since.
  let refusal: Refusal | undefined;
  const stored = await checkAndStore(context, author, input, createdAt).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    refusal = error;
    return null;
  });
  const row = stored ?? (await findRepeated(platform, author.id, input));
  if (!row) throw refusal ?? noAccount();
  const post: Post = { ...row, author };
  return requirePostTo(context, 'see', post);
}
