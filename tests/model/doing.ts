// Who may do what with a post. See model.ts.
import { isDeepStrictEqual } from 'node:util';
import { blocked } from './accounts.ts';
import { EXCLUSIVE, WIDEST_FIRST } from './model.ts';
import { hasLeft, isForEveryone, isWithheld, reaches, sees } from './seeing.ts';

/** In a space, that holds for one's own reply too. */
export const mayActOn = (me, post) =>
  reaches(me, post) && !(post.space && post.root && !post.root.deleted && blocked(me, post.root.author));

export function isBannedUnder(me, post) {
  const { author, space, deleted, spaces: listing } = post.root ?? post;
  const spaces = deleted ? [] : listing;
  return (space ? [space] : spaces.filter(({ reading }) => reading === 'EVERYONE' || author === me)).some(
    (it) => it.has(me, 'BANNED'),
  );
}

export const mayWriteUnder = (me, post) =>
  !isBannedUnder(me, post) && (!post.space || post.space.deleted || post.space.takesRepliesOf(me));

const NO_DETAILS = { type: null, width: null, height: null, alt: null };

/** What an input makes of a post's attachments. With `mediaIds`, those that stay keep their details. */
export function attachmentsAfter(before, { attachments, mediaIds }) {
  const kept = mediaIds?.map((mediaId) => before.find((it) => it.mediaId === mediaId) ?? { mediaId });
  return (attachments ?? kept ?? before).map((it) => ({ ...NO_DETAILS, ...it }));
}

export const changesContent = (post, { text, attachments = post.attachments }) =>
  Boolean(text) || !isDeepStrictEqual(attachments, post.attachments);

/** Whether the changes say something new, or show the post to more people. */
export const isEdit = (post, { audience = post.audience, label = post.label, ...content }) =>
  changesContent(post, content) ||
  label !== post.label ||
  WIDEST_FIRST.indexOf(audience) < WIDEST_FIRST.indexOf(post.audience);

export function refusalOfEdit(me, post, changes) {
  const { root, space } = post;
  if (me.suspended || (root && blocked(me, root.author))) return 'FORBIDDEN';
  if (changes.audience && space) return 'BAD_USER_INPUT';
  if (!isEdit(post, changes)) return;
  if (isWithheld(post)) return 'FORBIDDEN';
  if (!mayWriteUnder(me, post) || (space && !root && !space.takesPostsOf(me))) return 'FORBIDDEN';
}

export const mayReplyTo = (me, { author, replyPolicy, mentioned }) =>
  me === author ||
  (replyPolicy !== 'NOBODY' && mentioned.includes(me)) ||
  { EVERYONE: true, FOLLOWERS: me.follows.has(author), FOLLOWED: author.follows.has(me) }[replyPolicy];

/** For a post that answers or quotes others. */
export function refusalOfPost(me, { parent, quoted }) {
  if (me.suspended) return 'FORBIDDEN';
  const others = [parent, parent?.root, quoted].filter(Boolean);
  if (!others.every((post) => sees(me, post))) return 'NOT_FOUND';
  if (!others.every((post) => mayActOn(me, post))) return 'FORBIDDEN';
  if (quoted && !quoted.isQuotable && quoted.author !== me) return 'FORBIDDEN';
  if (!parent) return;
  const { root = parent } = parent;
  if ([parent, root].some(isWithheld) || !mayWriteUnder(me, parent) || !mayReplyTo(me, root))
    return 'FORBIDDEN';
}

export function refusalOfDeletion(me, post) {
  if (me.suspended) return 'FORBIDDEN';
  if (post.author.deleted) return 'NOT_FOUND';
  if (post.author !== me && (post.root?.author !== me || hasLeft(me, post)))
    return sees(me, post) ? 'FORBIDDEN' : 'NOT_FOUND';
}

export function deletePost(me, post) {
  return refusalOfDeletion(me, post) ?? void (post.deleted = true);
}

/** A reaction has a `kind`, and a repost has none. */
export function refusalOfMark(me, post, kind) {
  if (me.suspended) return 'FORBIDDEN';
  if (!sees(me, post)) return 'NOT_FOUND';
  if (kind ? !mayActOn(me, post) || isBannedUnder(me, post) : !isForEveryone(post)) return 'FORBIDDEN';
}

export const abilitiesOf = (me, post) => ({
  reply: !refusalOfPost(me, { parent: post }),
  quote: !refusalOfPost(me, { quoted: post }),
  repost: !refusalOfMark(me, post),
  react: !refusalOfMark(me, post, 'like'),
  vote: Boolean(post.poll) && !post.isClosed && !refusalOfMark(me, post, 'like'),
  edit: post.author === me && !refusalOfEdit(me, post, { text: 'new' }),
  delete: !refusalOfDeletion(me, post),
});

export function mark(model, mutation, me, post, kind) {
  if (me.suspended) return 'FORBIDDEN';
  const isOther = (it) => it.by !== me || it.post !== post || it.kind !== kind;
  const list = kind ? 'reactions' : 'reposts';
  if (mutation.startsWith('un')) return void (model[list] = model[list].filter(isOther));
  const refusal = refusalOfMark(me, post, kind);
  if (refusal) return refusal;
  const givesWay = (it) =>
    it.by === me && it.post === post && it.kind !== kind && EXCLUSIVE.includes(it.kind);
  if (EXCLUSIVE.includes(kind)) model.reactions = model.reactions.filter((it) => !givesWay(it));
  if (model[list].every(isOther)) model[list].push({ by: me, post, kind });
}

export function setBookmark(me, post, isKept) {
  if (me.suspended) return 'FORBIDDEN';
  if (isKept && !sees(me, post)) return 'NOT_FOUND';
  me.bookmarks[isKept ? 'add' : 'delete'](post);
}
