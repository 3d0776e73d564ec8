// Turns the input of createPost into all of a post's row but its id.
import { badInput, checkTime, Refusal, type Config, type Context, type PostRow } from '@fanline/platform';
import type { Account } from '@fanline/users';
import { bindingsFor, lookUpHandles } from '../mentions/bind.ts';
import { keyOf, parsePostId, type PostKey } from '../pipeline/key.ts';
import { noSuchPost, requirePostFor } from '../posts/act.ts';
import { reachOf, type VisiblePost } from '../visibility/rules.ts';
import {
  checkClientId,
  checkFields,
  refuseRootFields,
  requireContent,
  requireMediaOrigins,
} from './content.ts';
import type { Content } from './digest.ts';
import type { FieldsInput } from './fields.ts';

export interface PostInput extends FieldsInput {
  clientId?: string | null;
  replyToId?: string | null;
  quoteId?: string | null;
  createdAt?: unknown;
}

export interface CheckedInput extends Content {
  clientId: string | null;
}

export type Draft = Omit<PostRow, 'id'>;

function checkPostId(field: string, publicId: string | null | undefined): PostKey | null {
  const key = publicId == null ? null : parsePostId(publicId);
  if (publicId != null && !key) throw noSuchPost(field);
  return key;
}

/** The checks that need no store. */
export function checkInput(input: PostInput, config: Config): CheckedInput {
  const [parent, quote] = [checkPostId('replyToId', input.replyToId), checkPostId('quoteId', input.quoteId)];
  if (parent) refuseRootFields(input, 'given');
  const fields = checkFields(input, { config });
  requireContent(fields, quote !== null);
  return {
    ...fields,
    replyToAuthorId: parent?.authorId ?? null,
    replyToId: parent?.id ?? null,
    quoteAuthorId: quote?.authorId ?? null,
    quoteId: quote?.id ?? null,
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

/** An author sees their own reply in a thread that is hidden from them, and must not go on writing there. */
async function findRoot(context: Context, author: Account, parentKey: PostKey): Promise<VisiblePost> {
  const parent = await requirePostFor(context, author, parentKey, 'replyToId');
  const rootKey = keyOf(parent.rootAuthorId, parent.rootId);
  return rootKey ? requirePostFor(context, author, rootKey, 'replyToId') : parent;
}

/** Checks the posts that the input names, and binds its mentions. */
export async function toDraft(context: Context, author: Account, input: CheckedInput): Promise<Draft> {
  requireMediaOrigins(context, input);
  const [parent, quote] = [
    keyOf(input.replyToAuthorId, input.replyToId),
    keyOf(input.quoteAuthorId, input.quoteId),
  ];
  const [root, handles] = await Promise.all([
    parent && findRoot(context, author, parent),
    lookUpHandles(context, input.text),
    quote && requirePostFor(context, author, quote, 'quoteId'),
  ]);
  return {
    ...input,
    authorId: author.id,
    mentions: bindingsFor(input.text, handles),
    rootAuthorId: root?.authorId ?? null,
    rootId: root?.id ?? null,
    threadAudience: root && reachOf(root),
    repostAuthorId: null,
    repostId: null,
    version: 1,
    firstDigest: null,
    editedAt: null,
    deletedAt: null,
  };
}
