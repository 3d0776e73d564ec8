import {
  badInput,
  defineRateLimit,
  write,
  type Config,
  type Context,
  type Platform,
} from '@fanline/platform';
import {
  findAccount,
  requireStaffWriter,
  requireWriter,
  staffOf,
  viewerOf,
  type Account,
} from '@fanline/users';
import { parsePostId, type PostKey } from '../hydration/key.ts';
import { isReply, type Post, type ShownRow } from '../hydration/post.ts';
import { bindingsFor, lookUpHandles } from '../mentions/bind.ts';
import { SPACE } from '../policy/audience.ts';
import { ROOT, type VisiblePost } from '../policy/seeing.ts';
import { noSuchPost, requireAllowed, requirePostTo } from '../posts/act.ts';
import { addToPostCounts, lockAccount } from '../posts/count.ts';
import { postDeleted, postUpdated, toPostChange } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';
import { changedFields, checkFields, refuseRootFields, requireContent, requireStorable } from './content.ts';
import { digestOf } from './digest.ts';
import { ERASED, FIELDS, initialValuesOf, type Field, type Fields, type FieldsInput } from './fields.ts';
import { newlyMentioned } from './named.ts';
import { wideningGate } from './widening.ts';

const editsPerMinute = defineRateLimit('edits in a minute', 60, (config) => config.EDITS_PER_MINUTE);

type UpdateInput = FieldsInput & { id: string };

interface Update {
  fields: Fields;
  changed: Field[];
  isEdited: boolean;
}

/** What the post would be with the input. */
function applyInput(before: ShownRow, input: UpdateInput, config: Config): Update {
  const cleared = FIELDS.filter(({ name }) => input[name] === null);
  for (const { name, initial } of cleared) if (initial !== null) throw badInput(name, 'cannot be null');
  if (isReply(before)) refuseRootFields(input, 'set');
  const fields = checkFields(input, { config }, { ...before, ...initialValuesOf(cleared) });
  if ((fields.audience === SPACE) !== (before.audience === SPACE))
    throw badInput('audience', 'cannot change to or from SPACE');
  const changed = changedFields(fields, before);
  const isEdited = changed.some(({ isContent }) => isContent);
  if (isEdited) requireContent(fields, before.quoteId !== null);
  return { fields, changed, isEdited };
}

export async function updatePost(context: Context, input: UpdateInput): Promise<VisiblePost> {
  const { platform } = context;
  const author = await requireWriter(context);
  const seen = await requireAllowed(context, 'update', parsePostId(input.id));
  const wanted = applyInput(seen, input, platform.config);
  if (wanted.isEdited || wanted.fields.audience < seen.audience) await requireAllowed(context, 'edit', seen);
  await requireStorable(context, wanted.fields, seen);
  if (wanted.changed.some((field) => !field.takesBack?.(wanted.fields[field.name], seen[field.name])))
    await editsPerMinute(context, String(author.id));
  const handles = await lookUpHandles(context, input.text === undefined ? '' : wanted.fields.text);

  const row = await write(platform, async (tx, emit) => {
    const where = { authorId_id: { authorId: author.id, id: seen.id } };
    await lockAccount(tx, author.id);
    const before = await tx.prisma.post.findUnique({ where });
    if (!before || before.deletedAt) throw noSuchPost();
    const { fields, changed, isEdited } = applyInput(before, input, platform.config);
    if (changed.length === 0) return before;
    const { text, audience } = fields;
    if (audience < before.audience) await wideningGate(tx);
    tx.changes(...changesOf(before));
    const after = await tx.prisma.post.update({
      where,
      data: {
        ...Object.fromEntries(changed.map(({ name }) => [name, fields[name]])),
        version: before.version + 1,
        firstDigest: before.clientId === null ? null : (before.firstDigest ?? digestOf(before)),
        ...(isEdited && { editedAt: new Date() }),
        // A handle that was bound stays with its account, whoever has it now.
        ...(text !== before.text && { mentions: bindingsFor(text, [...handles, ...before.mentions]) }),
      },
    });
    if (audience !== before.audience)
      await addToPostCounts(tx, author.id, [
        [before.audience, -1],
        [audience, 1],
      ]);
    emit(postUpdated, author.id, {
      ...toPostChange(after, ROOT.of(seen)),
      mentioned: newlyMentioned(after, before),
    });
    return after;
  });
  const post: Post = { ...row, author };
  return requirePostTo(context, 'see', post);
}

/** Erases the content. Timelines keep the id, which reads then pass over. False if there is no such row. */
export const markDeleted = (
  platform: Platform,
  { authorId, id }: PostKey,
  { staff, root }: { staff?: string; root?: ShownRow | null } = {},
): Promise<boolean> =>
  write(platform, async (tx, emit) => {
    const where = { authorId_id: { authorId, id } };
    await lockAccount(tx, authorId);
    const before = await tx.prisma.post.findUnique({ where });
    if (!before || before.deletedAt) return before !== null;
    tx.changes(...changesOf(before));
    const data = { ...initialValuesOf(ERASED), version: before.version + 1, deletedAt: new Date() };
    emit(postDeleted, authorId, {
      ...toPostChange(await tx.prisma.post.update({ where, data }), root),
      staff,
    });
    if (!isReply(before)) await addToPostCounts(tx, authorId, [[before.audience, -1]]);
    return true;
  });

export async function deletePost(
  context: Context,
  publicId: string,
): Promise<{ deletedId: string; author: Account | null }> {
  await (context.caller.isStaff ? requireStaffWriter(context) : requireWriter(context));
  const post = await requireAllowed(context, 'delete', parsePostId(publicId));
  const viewer = await viewerOf(context);
  const staff = viewer.isStaff && viewer.id !== post.authorId ? staffOf(context) : undefined;
  if (!(await markDeleted(context.platform, post, { staff, root: ROOT.of(post) }))) throw noSuchPost();
  return { deletedId: publicId, author: await findAccount(context, post.authorId) };
}
