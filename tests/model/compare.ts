// What the product must answer, given a model. Each function takes the world, and the account that asks.
import { expect } from 'vitest';
import { ENTRY, entryText, handles, ofList, ofPost, ofUser, USER_PAGE } from '../support/client.ts';
import { followersOf, requestsTo, seesProfile } from './accounts.ts';
import { compareSpaces } from './compare-spaces.ts';
import { abilitiesOf } from './doing.ts';
import {
  entriesFor,
  feedOf,
  feedWithEchoes,
  hasMutedWord,
  inOrder,
  isMuted,
  isTagged,
  listFeedOf,
  markersFor,
  newestFirst,
  ORDERS,
  postsOf,
  repliesTo,
} from './lists.ts';
import { REACTION_KINDS } from './model.ts';
import { countsOfPoll, pollAtOnce } from './polls.ts';
import { compareSearch } from './search.ts';
import { isBeingErased, isLimited, quotedFor, reaches, sees, statusOf } from './seeing.ts';

const textOf = ({ post, by }) => (by ? `${post.text} via ${by.handle}` : post.text);
const isPlain = ({ post, by }) => !by && !post.parent;
const isOutside = ({ post }) => !post.space;
const handlesOf = (accounts) => [...accounts].map(({ handle }) => handle).toSorted();
const shown = (accounts) => handlesOf([...accounts].filter((account) => !account.suspended));

/** With work still on its way, a page may lack others' posts or have an echo. It has nothing else, and every own entry. It gives the cursors. */
export async function readLoosely({ model, attempt }, me, first) {
  // A follow that is on its way may decide whether a quoted post, with its words and its author, can be seen.
  if (me.mayLag && (me.mutesTea || me.mutes.size > 0)) return [];
  const { feed } = await attempt(() =>
    me.client.ask(`{ feed(first: ${first}) { edges { cursor ${ENTRY} } pageInfo { hasNextPage } } }`),
  );
  const got = feed.edges.map(entryText);
  const allowed = feedWithEchoes(model, me);
  expect(got, 'a page is a part of the feed, in order').toEqual(
    allowed.map(textOf).filter((text) => got.includes(text)),
  );
  const last = allowed.find((entry) => textOf(entry) === got.at(-1));
  const own = feedOf(model, me)
    .filter((entry) => (entry.by ?? entry.post.author) === me)
    .filter((entry) => !feed.pageInfo.hasNextPage || newestFirst(entry, last) < 0);
  expect(got, 'own posts and reposts show at once').toEqual(expect.arrayContaining(own.map(textOf)));
  return feed.edges.map(({ cursor }) => cursor);
}

/** For you may hold any post, of another world too, but none that its reader may not see or has muted, marked or asked to see less of, and none that is limited. */
export async function readForYou({ model, attempt }, me) {
  if (me.mayLag) return [];
  const { forYou } = await attempt(() => me.client.ask('{ forYou(first: 10) { edges { node { id } } } }'));
  const marked = [...model.reactions, ...model.reposts].filter(({ by }) => by === me).map(({ post }) => post);
  const isUnwanted = (post) => isMuted(me, post) || marked.includes(post) || me.wantsLessOf.has(post);
  const isHidden = (post) => !reaches(me, post) || isUnwanted(post) || isLimited(post) || post.isExpired;
  const ids = forYou.edges.map(({ node }) => node.id);
  expect(
    model.posts.filter((post) => ids.includes(post.id) && isHidden(post)).map(({ text }) => text),
  ).toEqual([]);
  expect(ids).toEqual([...new Set(ids)]);
  return model.posts.filter(({ id }) => ids.includes(id));
}

/** A profile and a single post need no worker, and one's own replies and marks show at once. */
export async function peek({ model, attempt }, me, other, post) {
  if (me.mayLag) return;
  const { user, found } = await attempt(() =>
    me.client.ask(
      `query ($user: ID!, $post: ID!) { user(id: $user) { postCount posts(first: 3, replies: true, reposts: true, spaces: true) { edges { ${ENTRY} } } }
      found: post(id: $post) { text repostedByMe bookmarkedByMe myReactions ${CONTENT_AT_ONCE} replies(first: 100) { edges { node { text } } } } }`,
      { user: other.id, post: post?.id ?? 'none' },
    ),
  );
  expect(user?.posts?.edges.map(entryText)).toEqual(postsOf(model, me, other)?.slice(0, 3).map(textOf));
  const count = (postsOf(model, me, other) ?? []).filter(isPlain).filter(isOutside).length;
  const lagging = model.posts.filter((it) => it.mayBeCounted && it.author === other && other !== me);
  expect(user?.postCount ?? 0).toBeOneOf([count, ...lagging.map((_post, at) => count + at + 1)]);
  if (!post || !sees(me, post)) return expect(found).toBeNull();
  const replies = repliesTo(model, me, post, 'parent');
  const listed = found.replies.edges.map(({ node }) => node.text);
  expect(found).toMatchObject({
    text: post.text,
    ...ownMarks(model, me, post),
    ...contentAtOnce(model, me, post),
  });
  expect(listed).toEqual(
    replies.filter(({ text, author }) => author === me || listed.includes(text)).map(({ text }) => text),
  );
}

const ownMarks = (model, me, post) => ({
  repostedByMe: model.reposts.some((mark) => mark.post === post && mark.by === me),
  bookmarkedByMe: me.bookmarks.has(post),
  myReactions: REACTION_KINDS.filter((kind) =>
    model.reactions.some((mark) => mark.post === post && mark.by === me && mark.kind === kind),
  ),
});

const CONTENT_AT_ONCE =
  'attachments { mediaId type width height alt } media { mediaId } poll { isMultiple isClosed myVotes }';

const contentAtOnce = (model, me, post) => ({
  attachments: post.attachments,
  media: post.attachments.map(({ mediaId }) => ({ mediaId })),
  poll: post.poll ? pollAtOnce(model, me, post) : null,
});

const POST_FIELDS = `id text kind author { handle } isReply replyTo { id } threadRoot { id } isQuote quoted { id }
  mentions { user { handle } } replyCount repostCount repostedByMe bookmarkedByMe myReactions reactionCounts { kind count }
  spaces { id } moderation { state } replyPolicy isQuotable can { reply quote repost react vote edit delete }
  threadCount expiresAt editedAt ${CONTENT_AT_ONCE} poll { voterCount options { text voteCount } }`;

function fieldsOf(model, me, post) {
  const ifSeen = (other) => (other && sees(me, other) ? { id: other.id } : null);
  const count = (marks, kind) => marks.filter((mark) => mark.post === post && mark.kind === kind).length;
  const { id, text, kind, author, parent, root, quoted, mentioned } = post;
  return {
    id,
    text,
    kind,
    author: { handle: author.handle },
    isReply: Boolean(parent),
    replyTo: ifSeen(parent),
    threadRoot: ifSeen(root ?? post),
    spaces: post.spaces.filter((space) => space.isReadBy(me)).map((space) => ({ id: space.id })),
    moderation: author === me || post.space?.isModeratedBy(me) ? { state: statusOf(post).state } : null,
    replyPolicy: sees(me, root ?? post) ? (root ?? post).replyPolicy : 'NOBODY',
    isQuotable: post.isQuotable,
    can: isBeingErased(post) ? expect.anything() : abilitiesOf(me, post),
    isQuote: Boolean(quoted),
    quoted: ifSeen(quotedFor(me, post)),
    mentions: mentioned.map((account) => ({
      user: seesProfile(me, account) ? { handle: account.handle } : null,
    })),
    replyCount: model.posts.filter((reply) => reply.parent === post && !reply.deleted).length,
    threadCount: sees(me, root ?? post)
      ? model.posts.filter((reply) => reply.root === (root ?? post) && !reply.deleted).length
      : 0,
    expiresAt: post.isExpired ? expect.any(String) : (post.expiresAt ?? null),
    editedAt: post.isEdited ? expect.any(String) : null,
    ...contentAtOnce(model, me, post),
    ...(post.poll && { poll: { ...pollAtOnce(model, me, post), ...countsOfPoll(model, post) } }),
    repostCount: count(model.reposts),
    reactionCounts: REACTION_KINDS.map((it) => ({ kind: it, count: count(model.reactions, it) })).filter(
      (it) => it.count > 0,
    ),
    ...ownMarks(model, me, post),
  };
}

async function comparePosts({ model, attempt, tag }, me, other, first) {
  const whole = async (selection, entries, more = '') =>
    expect(
      await attempt(() =>
        me.client.edges(selection, `node { ${POST_FIELDS} } repostedBy { handle } ${more}`, first),
      ),
      selection,
    ).toEqual(
      entries.map(({ post, by, route }) => ({
        node: fieldsOf(model, me, post),
        repostedBy: by && { handle: by.handle },
        ...(route && {
          space: route.space ? { id: route.space.id } : null,
          tag: route.byTag ? tag.slice(1) : null,
        }),
      })),
    );
  const texts = async (selection, entries) =>
    expect(await attempt(() => me.client.entries(selection, first)), selection).toEqual(entries.map(textOf));
  const [feed, theirs] = [feedOf(model, me), postsOf(model, me, other) ?? []];
  const isRun = ({ post }) => post.kind === 'run';
  await whole('feed LIST()', feed, 'space { id } tag');
  await whole(ofUser(other, 'posts', 'replies: true, reposts: true, spaces: true'), theirs);
  await texts('feed LIST(kinds: ["run", "photo"])', feed.filter(isRun));
  await texts(ofList(me.list, 'feed'), listFeedOf(model, me));
  await texts(ofList(me.list, 'feed', 'kinds: "run"'), listFeedOf(model, me).filter(isRun));
  expect((await attempt(() => me.client.people(ofList(me.list, 'members'), first))).toSorted()).toEqual(
    handlesOf([...me.listed].filter((member) => seesProfile(me, member))),
  );
  await texts('feed LIST(reposts: false)', feed.filter(isPlain));
  await texts(ofUser(other, 'posts'), theirs.filter(isPlain).filter(isOutside));
  await texts(
    ofUser(other, 'posts', `kinds: "run", reposts: true, replies: ${first % 2 === 0}`),
    theirs.filter((it) => isRun(it) && isOutside(it) && (first % 2 === 0 || !it.post.parent)),
  );
  await texts(
    `taggedPosts LIST(tag: "${tag}")`,
    entriesFor(model, me).filter(({ post, by }) => !by && isTagged(post) && !hasMutedWord(me, post)),
  );
  const kind = first % 2 === 0 ? 'like' : 'down';
  const reacted = model.reactions.filter((it) => it.by === me && it.kind === kind && sees(me, it.post));
  expect(
    (await attempt(() => me.client.entries(`reactedPosts LIST(kind: "${kind}")`, first))).toSorted(),
  ).toEqual(reacted.map(({ post }) => post.text).toSorted());
  expect((await attempt(() => me.client.entries('bookmarkedPosts LIST()', first))).toSorted()).toEqual(
    [...me.bookmarks].flatMap((post) => (sees(me, post) ? post.text : [])).toSorted(),
  );
}

/** The lists under the posts that have the most in them. */
async function compareUnderPosts({ model, attempt, seats }, me, first) {
  const on = (marks, post) => marks.filter((mark) => mark.post === post);
  const busiest = (size) =>
    model.posts
      .filter((post) => sees(me, post))
      .toSorted((a, b) => size(b) - size(a))
      .slice(0, 2);
  for (const [at, post] of busiest((it) => repliesTo(model, me, it, 'parent').length).entries()) {
    const order = ORDERS[(seats.indexOf(me) + at) % ORDERS.length];
    for (const [list, replies, args] of [
      [
        'replies',
        inOrder(model, repliesTo(model, me, post, 'parent').toReversed(), order),
        `order: ${order}`,
      ],
      ['thread', repliesTo(model, me, post.root ?? post, 'root')],
    ])
      expect(
        await attempt(() => me.client.entries(ofPost(post, list, args), first)),
        `${list} ${args}`,
      ).toEqual(replies.map(({ text }) => text));
  }
  const kind = ['like', 'up', 'like', 'down'][seats.indexOf(me) % 4];
  for (const [list, marks, args] of [
    ['reposters', model.reposts],
    ['reactors', model.reactions.filter((it) => it.kind === kind), `kind: "${kind}"`],
  ]) {
    for (const post of busiest((it) => on(marks, it).length))
      expect(
        (await attempt(() => me.client.people(ofPost(post, list, args), first - 1))).toSorted(),
        list,
      ).toEqual(handlesOf(markersFor(me, on(marks, post))));
  }
}

async function compareChoices({ attempt }, me, other) {
  const user = await attempt(() => me.client.view(other, 'relationship { showsReposts notifiesOfPosts }'));
  if (user)
    expect(user.relationship).toEqual({
      showsReposts: !me.hidesRepostsOf.has(other),
      notifiesOfPosts: me.bells.has(other),
    });
}

async function compareAccounts({ model, attempt }, me) {
  const lists = `followers { ${USER_PAGE} } following { ${USER_PAGE} } friends { ${USER_PAGE} }`;
  const { me: got, ...own } = await attempt(() =>
    me.client.ask(
      `{ me { followerCount followingCount postCount ${lists} } followRequests { ${USER_PAGE} } closeFriends { ${USER_PAGE} } }`,
    ),
  );
  const followers = followersOf(model, me);
  const friends = followers.filter((other) => me.follows.has(other));
  expect(
    [got.followers, got.following, got.friends, own.followRequests, own.closeFriends].map((list) =>
      handles(list).toSorted(),
    ),
  ).toEqual([followers, me.follows, friends, requestsTo(model, me), me.closeFriends].map(shown));
  expect([got.followerCount, got.followingCount, got.postCount]).toEqual([
    followers.length,
    me.follows.size,
    postsOf(model, me, me).filter(isPlain).filter(isOutside).length,
  ]);
}

export async function compareHomeFeed({ model, attempt }, me, first) {
  expect(await attempt(() => me.client.entries('feed LIST()', first)), 'the home feed').toEqual(
    feedOf(model, me).map(textOf),
  );
}

/** After draining, every feed, list and count equals the model's. */
export const compareAll = (world, me, other, first) =>
  Promise.all([
    comparePosts(world, me, other, first),
    compareUnderPosts(world, me, first),
    compareAccounts(world, me),
    compareChoices(world, me, other),
    compareSpaces(world, me, other, first),
    compareSearch(world, me, other, first),
  ]);
