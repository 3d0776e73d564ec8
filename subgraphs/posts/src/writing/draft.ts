// Turns the input of createPost into all of a post's row but its id.
import {
  badInput,
  checkClientId,
  checkTime,
  Refusal,
  type Config,
  type Context,
  type PostRow,
} from '@fanline/platform';
import type { Account, Space } from '@fanline/users';
import { keyOf, parsePostId, type PostKey } from '../hydration/key.ts';
import { closingMsOf } from '../hydration/parts.ts';
import type { ShownRow } from '../hydration/post.ts';
import { bindingsFor, lookUpHandles } from '../mentions/bind.ts';
import { reachOf } from '../policy/audience.ts';
import { hasExpired } from '../policy/expiry.ts';
import { ROOT } from '../policy/seeing.ts';
import { noSuchPost, requireAllowed } from '../posts/act.ts';
import { firstDueAt } from '../posts/due.ts';
import { checkFields, refuseRootFields, requireContent, requireStorable } from './content.ts';
import type { Content } from './digest.ts';
import type { FieldsInput } from './fields.ts';
import { chooseAudience, parseSpaceIds, requireSpacesToPostIn } from './placing.ts';

export interface PostInput extends FieldsInput {
  clientId?: string | null;
  replyToId?: string | null;
  quoteId?: string | null;
  spaceIds?: string[] | null;
  createdAt?: unknown;
}

export interface CheckedInput extends Content {
  clientId: string | null;
  given: PostInput;
}

export interface Draft {
  row: Omit<PostRow, 'id'>;
  spaces: Space[];
  root: ShownRow | null;
  /** If the check has held it: what its author is told. */
  holdMessage?: string | null;
}

function checkPostId(field: string, publicId: string | null | undefined): PostKey | null {
  const key = publicId == null ? null : parsePostId(publicId);
  if (publicId != null && !key) throw noSuchPost(field);
  return key;
}

/** The checks that need no store. */
export function checkInput(input: PostInput, config: Config): CheckedInput {
  const [parent, quote] = [checkPostId('replyToId', input.replyToId), checkPostId('quoteId', input.quoteId)];
  if (parent) refuseRootFields(input, 'given');
  const spaceIds = parseSpaceIds(input.spaceIds);
  if (parent && spaceIds.length > 0)
    throw badInput('spaceIds', "cannot be given for a reply, which is where its thread's root is");
  const fields = checkFields(input, { config });
  requireContent(fields, quote !== null);
  return {
    ...fields,
    replyToAuthorId: parent?.authorId ?? null,
    replyToId: parent?.id ?? null,
    quoteAuthorId: quote?.authorId ?? null,
    quoteId: quote?.id ?? null,
    spaceIds,
    given: input,
    clientId: input.clientId == null ? null : checkClientId(input.clientId),
  };
}

/** Null unless the post is to be backdated. */
export function checkCreatedAt({ caller }: Context, { createdAt }: PostInput): Date | null {
  if (createdAt == null) return null;
  if (!caller.isService)
    throw new Refusal('FORBIDDEN', 'Only the service key may set createdAt', { field: 'createdAt' });
  const time = checkTime('createdAt', createdAt);
  if (time.getTime() > Date.now()) throw badInput('createdAt', 'must not be in the future');
  return time;
}

/** A retry is not asked this, since it may come after those times. */
function requireLaterTimes(post: Content, createdAt: Date | null): void {
  const ms = createdAt?.getTime() ?? Date.now();
  const fault = createdAt ? 'must be after createdAt' : 'must be in the future';
  if (hasExpired(post, ms)) throw badInput('expiresAt', fault);
  if (closingMsOf(post) <= ms) throw badInput('poll.closesAt', fault);
}

/** Checks the posts and spaces that the input names, and binds its mentions. */
export async function toDraft(
  context: Context,
  author: Account,
  { given, ...input }: CheckedInput,
): Promise<Draft> {
  requireLaterTimes(input, checkCreatedAt(context, given));
  await requireStorable(context, given, input);
  const [parent, quote] = [
    keyOf(input.replyToAuthorId, input.replyToId),
    keyOf(input.quoteAuthorId, input.quoteId),
  ];
  const [spaces, answered, handles] = await Promise.all([
    requireSpacesToPostIn(context, input.spaceIds),
    parent && requireAllowed(context, 'reply', parent, 'replyToId'),
    lookUpHandles(context, input.text),
    quote && requireAllowed(context, 'quote', quote, 'quoteId'),
  ]);
  const root = answered && (ROOT.of(answered) ?? answered);
  const row = {
    ...input,
    audience: chooseAudience(spaces, input.audience, given.audience != null),
    authorId: author.id,
    mentions: bindingsFor(input.text, handles),
    rootAuthorId: root?.authorId ?? null,
    rootId: root?.id ?? null,
    threadAudience: root && reachOf(root),
    repostAuthorId: null,
    repostId: null,
    takenOutOf: [],
    isExpired: false,
    dueAt: firstDueAt(input),
    version: 1,
    firstDigest: null,
    editedAt: null,
    deletedAt: null,
  };
  return { row, spaces, root };
}
