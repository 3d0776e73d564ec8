import { badInput, defineRateLimit, Refusal, write, type Config, type Context } from '@fanline/platform';
import {
  applyRuling,
  readStanding,
  refusedByCheck,
  type Target,
  type Writing,
  columnsAfter,
  isChecked,
  requireWriter,
  type Verdict,
} from '@fanline/users';
import type { HydratedPost } from '../hydration/facts.ts';
import { parsePostId, publicPostId } from '../hydration/key.ts';
import { isReply, type Post, type ShownRow } from '../hydration/post.ts';
import { bindingsFor, lookUpHandles } from '../mentions/bind.ts';
import { SPACE } from '../policy/audience.ts';
import { CANNOT_EDIT_WITHHELD } from '../policy/doing.ts';
import { isWithheld } from '../policy/moderation.ts';
import { ROOT, type VisiblePost } from '../policy/seeing.ts';
import { noSuchPost, requireAllowed, requirePostTo } from '../posts/act.ts';
import { lockAccount, recountPost } from '../posts/count.ts';
import { postUpdated, toPostChange } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';
import { checkPost } from './checking.ts';
import { changedFields, checkFields, refuseRootFields, requireContent, requireStorable } from './content.ts';
import { digestOf } from './digest.ts';
import { FIELDS, initialValuesOf, type Field, type Fields, type FieldsInput } from './fields.ts';
import { postTarget } from './moderated.ts';
import { newlyMentioned } from './named.ts';
import { wideningGate } from './widening.ts';

const editsPerMinute = defineRateLimit('edits in a minute', 60, (config) => config.EDITS_PER_MINUTE);

type UpdateInput = FieldsInput & { id: string };

interface Update {
  fields: Fields;
  changed: Field[];
  isEdited: boolean;
  /** It changes what the post says or its labels, or shows it to more people. */
  isEdit: boolean;
  /** It does more than take something back. */
  isAdding: boolean;
}

/** What the post would be with the input. */
function applyInput(before: ShownRow, input: UpdateInput, config: Config): Update {
  const cleared = FIELDS.filter(({ name }) => input[name] === null);
  for (const { name } of cleared) if (name !== 'data') throw badInput(name, 'cannot be null');
  if (isReply(before)) refuseRootFields(input, 'set');
  const fields = checkFields(input, { config }, { ...before, ...initialValuesOf(cleared) });
  if ((fields.audience === SPACE) !== (before.audience === SPACE))
    throw badInput('audience', 'cannot change to or from SPACE');
  const changed = changedFields(fields, before);
  const isEdited = changed.some(({ isContent }) => isContent);
  if (isEdited) requireContent(fields, before.quoteId !== null);
  const isAdding = changed.some((field) => !field.takesBack?.(fields[field.name], before[field.name]));
  const isEdit =
    fields.audience < before.audience ||
    changed.some(({ name, isRestriction }) => !isRestriction || name === 'labels');
  return { fields, changed, isEdited, isEdit, isAdding };
}

/** Asks the policy, the rate limit and the check. The verdict is about the post as it is in `seen`. */
async function requireMayUpdate(
  context: Context,
  input: UpdateInput,
): Promise<{ seen: HydratedPost; verdict?: Verdict }> {
  const seen = await requireAllowed(context, 'update', parsePostId(input.id));
  const { fields, isEdit, isAdding } = applyInput(seen, input, context.platform.config);
  if (isEdit) await requireAllowed(context, 'edit', seen);
  await requireStorable(context, input, fields, seen);
  if (isAdding) await editsPerMinute(context, String(seen.authorId));
  if (!isAdding || !isEdit || !isChecked(context)) return { seen };
  const verdict = await checkPost(context, { ...seen, ...fields }, seen);
  // A suspension or a ban may have come while the check was asked.
  await requireWriter(context);
  await requireAllowed(context, 'edit', { id: seen.id, authorId: seen.authorId });
  return { seen, verdict };
}

/** Letting a held post through undoes every decision, so an author could shed a limit or a label by a held edit. */
async function holdEdit(writing: Writing, target: Target, message?: string | null): Promise<void> {
  if (target.status?.state === 'LIMITED' || (await readStanding(writing.tx, target)).length > 0)
    throw refusedByCheck(message);
  await applyRuling(writing, target, { action: 'HOLD', message });
}

export async function updatePost(context: Context, input: UpdateInput): Promise<VisiblePost> {
  const { platform } = context;
  const author = await requireWriter(context);
  const { seen, verdict } = await requireMayUpdate(context, input);
  const handles = await lookUpHandles(context, typeof input.text === 'string' ? input.text : '');

  const row = await write(platform, async (tx, emit) => {
    const where = { authorId_id: { authorId: author.id, id: seen.id } };
    await lockAccount(tx, author.id);
    const before = await tx.prisma.post.findUnique({ where });
    if (!before || before.deletedAt) throw noSuchPost();
    const { fields, changed, isEdited, isEdit, isAdding } = applyInput(before, input, platform.config);
    if (changed.length === 0) return before;
    if (isEdit && isWithheld(before)) throw new Refusal('FORBIDDEN', CANNOT_EDIT_WITHHELD);
    // Two edits that each pass the check could add up to a post that it has never seen.
    if (isAdding && isEdit && isChecked(context) && changedFields(before, seen).some((it) => !it.isOfBackend))
      throw new Refusal('CONFLICT', 'The post has just been changed; send the edit again');
    const { text, audience } = fields;
    if (audience < before.audience) await wideningGate(tx);
    tx.changes(...changesOf(before));
    const checked = await columnsAfter(
      tx,
      { ownerId: author.id, targetId: publicPostId(seen), labels: before.moderatorLabels },
      verdict,
    );
    const after = await tx.prisma.post.update({
      where,
      data: {
        ...Object.fromEntries(changed.map(({ name }) => [name, fields[name]])),
        moderatorLabels: checked.labels,
        serverData: checked.serverData,
        version: before.version + 1,
        firstDigest: before.clientId === null ? null : (before.firstDigest ?? digestOf(before)),
        ...(isEdited && { editedAt: new Date() }),
        // A handle that was bound stays with its account, whoever has it now.
        ...(text !== before.text && { mentions: bindingsFor(text, [...handles, ...before.mentions]) }),
      },
    });
    await recountPost(tx, before, after);
    const target = postTarget({ tx, emit }, after);
    if (verdict?.verdict === 'hold') await holdEdit({ tx, emit }, target, verdict.message);
    emit(postUpdated, author.id, {
      ...toPostChange(target.row, ROOT.of(seen)),
      mentioned: newlyMentioned(after, before),
    });
    return target.row;
  });
  const post: Post = { ...row, author };
  return requirePostTo(context, 'see', post);
}
