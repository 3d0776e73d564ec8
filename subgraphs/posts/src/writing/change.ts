import { isDeepStrictEqual } from 'node:util';
import { badInput, checkData, defineRateLimit, Refusal, write, type Context } from '@fanline/platform';
import {
  findAccount,
  isBlockedEitherWay,
  loadRelationship,
  requireAllowedOrigins,
  requireStaffWriter,
  requireWriter,
  staffOf,
  viewerOf,
  type Account,
} from '@fanline/users';
import { bindingsFor, lookUpHandles } from '../mentions/bind.ts';
import { parsePostId, type PostKey } from '../pipeline/key.ts';
import { readLivePost } from '../pipeline/load.ts';
import { findPostByKey } from '../pipeline/read.ts';
import { noSuchPost, requirePostFor } from '../posts/act.ts';
import { addToPostCounts, lockAccount } from '../posts/count.ts';
import { postDeleted, postUpdated, toPostChange } from '../posts/events.ts';
import { AUDIENCES, type Audience } from '../visibility/audience.ts';
import { isReply, type Post, type ShownRow, type VisiblePost } from '../visibility/rules.ts';
import { checkContent, digestOf, inKeyOrder, type Content } from './content.ts';
import { newlyMentioned } from './named.ts';

const editsPerMinute = defineRateLimit('edits in a minute', 60, (config) => config.EDITS_PER_MINUTE);

interface UpdateInput {
  id: string;
  text?: string | null;
  mediaIds?: string[] | null;
  data?: unknown;
  audience?: Audience | null;
}

/** Another's post is FORBIDDEN only if the caller can see it; otherwise the answer would reveal it. */
const refusalOfOthers = async (context: Context, key: PostKey | null): Promise<Refusal> =>
  (await findPostByKey(context, key))
    ? new Refusal('FORBIDDEN', "The post is another account's")
    : noSuchPost();

/** What the post would be with the input. */
function applyInput(before: ShownRow, input: UpdateInput): Content & { isEdited: boolean } {
  for (const field of ['text', 'mediaIds', 'audience'] as const)
    if (input[field] === null) throw badInput(field, 'cannot be null');
  if (input.audience && isReply(before))
    throw badInput('audience', "cannot be set for a reply, which has that of its thread's root");
  const after = {
    ...before,
    text: input.text ?? before.text,
    mediaIds: input.mediaIds ?? before.mediaIds,
    data: input.data === undefined ? before.data : input.data === null ? null : checkData('data', input.data),
    audience: input.audience ? AUDIENCES.indexOf(input.audience) : before.audience,
  };
  const shown = ({ text, mediaIds, data }: Content): unknown[] => [text, mediaIds, inKeyOrder(data)];
  const isEdited = !isDeepStrictEqual(shown(after), shown(before));
  if (isEdited) checkContent(after);
  return { ...after, isEdited };
}

export async function updatePost(context: Context, input: UpdateInput): Promise<VisiblePost> {
  const { platform } = context;
  const author = await requireWriter(context);
  const key = parsePostId(input.id);
  if (key?.authorId !== author.id) throw await refusalOfOthers(context, key);
  const seen = await readLivePost(platform, key);
  if (!seen || seen.repostId !== null) throw noSuchPost();
  const wanted = applyInput(seen, input);
  if (wanted.isEdited && isBlockedEitherWay(await loadRelationship(context, seen.rootAuthorId, author.id)))
    throw new Refusal(
      'FORBIDDEN',
      "A reply cannot be edited while there is a block with its thread's author",
    );
  requireAllowedOrigins(context, 'mediaIds', wanted.mediaIds, seen.mediaIds);
  // Showing a post to fewer people takes something back, which no limit may stop.
  if (wanted.isEdited || wanted.audience < seen.audience) await editsPerMinute(context, String(author.id));
  const handles = await lookUpHandles(context, input.text ?? '');

  const row = await write(platform, async (tx, emit) => {
    const where = { authorId_id: key };
    await lockAccount(tx, author.id);
    const before = await tx.prisma.post.findUnique({ where });
    if (!before || before.deletedAt) throw noSuchPost();
    const { text, mediaIds, data, audience, isEdited } = applyInput(before, input);
    if (!isEdited && audience === before.audience) return before;
    const after = await tx.prisma.post.update({
      where,
      data: {
        audience,
        version: before.version + 1,
        firstDigest: before.clientId === null ? null : (before.firstDigest ?? digestOf(before)),
        ...(isEdited && { text, mediaIds, data, editedAt: new Date() }),
        // A handle that was bound stays with its account, whoever has it now.
        ...(text !== before.text && { mentions: bindingsFor(text, [...handles, ...before.mentions]) }),
      },
    });
    if (audience !== before.audience)
      await addToPostCounts(tx, author.id, [
        [before.audience, -1],
        [audience, 1],
      ]);
    emit(postUpdated, author.id, { ...toPostChange(after), mentioned: newlyMentioned(after, before) });
    return after;
  });
  const post: Post = { ...row, author };
  return requirePostFor(context, author, post);
}

async function requireRightToDelete(context: Context, key: PostKey | null): Promise<void> {
  if (context.caller.isStaff) return requireStaffWriter(context);
  const { id } = await requireWriter(context);
  if (key?.authorId === id) return;
  const post = key && (await context.platform.db.prisma.post.findUnique({ where: { authorId_id: key } }));
  if (post?.rootAuthorId !== id) throw await refusalOfOthers(context, key);
}

const ERASED = {
  text: '',
  mediaIds: [],
  data: null,
  mentions: [],
  quoteAuthorId: null,
  quoteId: null,
  firstDigest: null,
};

/** Erases the content. Timelines keep the id, which reads then pass over. */
export async function deletePost(
  context: Context,
  publicId: string,
): Promise<{ deletedId: string; author: Account | null }> {
  const key = parsePostId(publicId);
  await requireRightToDelete(context, key);
  if (!key) throw noSuchPost();
  const viewer = await viewerOf(context);
  const staff = viewer.isStaff && viewer.id !== key.authorId ? staffOf(context) : undefined;
  await write(context.platform, async (tx, emit) => {
    const where = { authorId_id: key };
    await lockAccount(tx, key.authorId);
    const before = await tx.prisma.post.findUnique({ where });
    if (!before || before.repostId !== null) throw noSuchPost();
    if (before.deletedAt) return;
    const data = { ...ERASED, version: before.version + 1, deletedAt: new Date() };
    emit(postDeleted, key.authorId, { ...toPostChange(await tx.prisma.post.update({ where, data })), staff });
    if (!isReply(before)) await addToPostCounts(tx, key.authorId, [[before.audience, -1]]);
  });
  return { deletedId: publicId, author: await findAccount(context, key.authorId) };
}
