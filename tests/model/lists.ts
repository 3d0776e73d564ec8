// What each feed and list has, and in which order.
import { blocked, seesContent, seesProfile } from './accounts.ts';
import { QUIET } from './model.ts';
import { hasLeft, isForEveryone, isLimited, isWithheld, quotedFor, sees } from './seeing.ts';

/** A `place` has the time `ms`, and breaks ties with `id` and then `authorId`. */
export const newestFirst = ({ place: a }, { place: b }) =>
  Number(b.id - a.id) || Number(b.authorId - a.authorId);

/** Every post and repost that `me` may see, newest first. */
export function entriesFor(model, me) {
  const posts = model.posts.map((post) => ({ post, by: null, place: post.place }));
  const reposts = model.reposts.filter(
    ({ by, post }) => isForEveryone(post) && seesContent(me, by) && !blocked(by, post.author),
  );
  return [...posts, ...reposts].filter(({ post }) => sees(me, post)).toSorted(newestFirst);
}

/** The one word that an account may mute is `tea`, which some posts have as `Tea!`. */
export const hasTea = ({ text, attachments, poll }) =>
  [text, ...attachments.map(({ alt }) => alt), ...(poll?.options ?? [])].join(' ').includes('Tea!');

export const hasMutedWord = (me, post) =>
  me.mutesTea &&
  post.author !== me &&
  [post, quotedFor(me, post)].some((it) => it && sees(me, it) && hasTea(it));

export const quotesMuted = (me, post) => post.author !== me && me.mutes.has(quotedFor(me, post)?.author);

export const isMuted = (me, post) =>
  me.mutes.has(post.author) || quotesMuted(me, post) || hasMutedWord(me, post);

/** Each world has one tag, so any # in a text is that one. */
export const isTagged = (post) => isForEveryone(post) && !isLimited(post) && post.text.includes('#');

/** How an entry comes into the home feed: by an account, or else by a `space`, or else `byTag`. */
export function routeOf(me, { post, by }) {
  const from = by ?? post.author;
  if (!post.space && (from === me || (me.follows.has(from) && !me.mutes.has(from)))) return {};
  if (by || isWithheld(post)) return null;
  const space = post.spaces.find((it) => it.isInHomeOf(me) && it.state !== 'REMOVED');
  if (space) return { space };
  return me.followsTag && isTagged(post) ? { byTag: true } : null;
}

export function withoutEchoes(entries) {
  const DAY_MS = 86_400_000;
  return entries.filter(
    (entry, index, all) =>
      !entry.by ||
      !all
        .slice(index + 1)
        .some(({ post, place }) => post === entry.post && place.ms >= entry.place.ms - DAY_MS),
  );
}

export function feedWithEchoes(model, me) {
  return entriesFor(model, me)
    .filter(({ post }) => !post.parent && !post.isExpired && !blocked(me, post.author) && !isMuted(me, post))
    .filter(({ by }) => !me.hidesRepostsOf.has(by))
    .map((entry) => ({ route: routeOf(me, entry), ...entry }))
    .filter(({ route }) => route);
}

export function feedOf(model, me) {
  return withoutEchoes(feedWithEchoes(model, me));
}

/** Each account has one list, whose members are `listed`. */
export function listFeedOf(model, me) {
  const entries = entriesFor(model, me)
    .filter(
      ({ post, by }) =>
        !post.parent && !post.space && me.listed.has(by ?? post.author) && !hasMutedWord(me, post),
    )
    .filter(({ by }) => !me.hidesRepostsOf.has(by))
    .filter(({ post }) => !post.isExpired)
    .filter(({ post }) => me.listed.has(post.author) || !me.mutes.has(post.author))
    .filter(({ post }) => !quotesMuted(me, post) || me.listed.has(post.quoted.author));
  return withoutEchoes(entries);
}

/** With replies, reposts and SPACE posts. Null if `me` may not see the list. */
export function postsOf(model, me, other) {
  return seesContent(me, other)
    ? entriesFor(model, me).filter(({ post, by }) => (by ?? post.author) === other)
    : null;
}

/** Oldest first; in one millisecond, by author. `tie` is `parent` or `root`. */
export function repliesTo(model, me, post, tie) {
  return model.posts
    .filter((reply) => reply[tie] === post && sees(me, reply))
    .filter(({ author, root }) => author === root.author || !me.mutes.has(author))
    .toSorted(
      ({ place: a }, { place: b }) => a.ms - b.ms || Number(a.authorId - b.authorId) || Number(a.id - b.id),
    );
}

export const ORDERS = ['NEWEST', 'OLDEST', 'TOP'];

/** Posts that are given newest first, in one of the ORDERS. */
export function inOrder(model, newest, order) {
  const scoreOf = (post) =>
    model.reactions
      .filter((mark) => mark.post === post)
      .reduce((sum, { kind }) => sum + (QUIET.includes(kind) ? -1 : 1), 0);
  if (order === 'TOP') return newest.toSorted((a, b) => scoreOf(b) - scoreOf(a));
  return order === 'OLDEST' ? newest.toReversed() : newest;
}

/** The accounts of the marks that `me` may know of. */
export function markersFor(me, marks) {
  return marks
    .filter(({ post, kind }) => !hasLeft(me, post) && !QUIET.includes(kind))
    .filter(({ by }) => seesProfile(me, by) && !blocked(me, by))
    .filter(({ by, post, kind }) => kind || post.author === me || seesContent(me, by))
    .filter(({ by, post, kind }) => kind || (isForEveryone(post) && !blocked(by, post.author)))
    .map(({ by }) => by);
}
