// Turns the input of createPost into all of a post's row but its id.
import { badInput, checkData, checkTime, Refusal, type Context, type PostRow } from '@fanline/platform';
import { requireAllowedOrigins, type Account } from '@fanline/users';
import { bindingsFor, lookUpHandles } from '../mentions/bind.ts';
import { checkKind } from '../pipeline/filter.ts';
import { keyOf, parsePostId, type PostKey } from '../pipeline/key.ts';
import { noSuchPost, requirePostFor } from '../posts/act.ts';
import { AUDIENCES, type Audience } from '../visibility/audience.ts';
import { reachOf, type VisiblePost } from '../visibility/rules.ts';
import { checkClientId, checkContent, DEFAULT_POST_KIND, type Content } from './content.ts';

export interface PostInput {
  text: string;
  mediaIds?: string[] | null;
  clientId?: string | null;
  kind?: string | null;
  data?: unknown;
  audience?: Audience | null;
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
export function checkInput(input: PostInput): CheckedInput {
  const [parent, quote] = [checkPostId('replyToId', input.replyToId), checkPostId('quoteId', input.quoteId)];
  if (parent && input.audience != null)
    throw badInput('audience', "cannot be given for a reply, which has that of its thread's root");
  const content = {
    text: input.text,
    mediaIds: input.mediaIds ?? [],
    kind: input.kind == null ? DEFAULT_POST_KIND : checkKind('kind', input.kind),
    data: input.data == null ? null : checkData('data', input.data),
    audience: AUDIENCES.indexOf(input.audience ?? 'PUBLIC'),
    replyToAuthorId: parent?.authorId ?? null,
    replyToId: parent?.id ?? null,
    quoteAuthorId: quote?.authorId ?? null,
    quoteId: quote?.id ?? null,
  };
  checkContent(content);
  return { ...content, clientId: input.clientId == null ? null : checkClientId(input.clientId) };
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
  requireAllowedOrigins(context, 'mediaIds', input.mediaIds);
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
