// The table of ways to a post. `s` is a scene of ways-scenes.ts, `own` what one viewer has in it, and `v` what holds for that
// viewer, from ways-revocations.ts.
const PAGE = '{ edges { node { text } } }';
const ORDERS = ['NEWEST', 'OLDEST', 'TOP'];
const on = (post, fields) => `{ post(id: "${post.id}") { ${fields} } }`;
const marking =
  (mutation, more = '') =>
  (s) =>
    `mutation { ${mutation}(postId: "${s.secret.id}" ${more}) { post { text } } }`;
const seesPost = (v) => v.seesPost;
const withAccount = (v) => v.seesPost && v.hasAccount;
const inFeed = (v) => withAccount(v) && (v.hasRoute || v.isReposted);
const inInbox = (v) => withAccount(v) && v.name !== 'author' && !v.isPastBlock;
const inOwnInbox = (v) => v.seesPost && v.name === 'author' && (!v.isSpacePost || v.isMember);
const asRepost = (v) => v.seesPost && v.isReposted;
const asWriter = (v) => withAccount(v) && !(v.name === 'author' && v.stopsAuthor);
const unlessInSpace = (shows) => (v) => shows(v) && !v.isSpacePost;
const inList = (shows) => unlessInSpace((v) => shows(v) && !v.isExpired);
const asActor = (v) => asWriter(v) && !v.isPastBlock;
const asReactor = (v) => asActor(v) && v.name !== 'banned';
const asReplier = (v) =>
  asActor(v) &&
  !(v.isSpacePost && v.isSpaceRemoved) &&
  (!v.isSpacePost || v.isMember || (v.takesAnyReply && v.name !== 'banned'));
/** A viewer with no account goes through another's reply. */
const throughOwnReply = (v) => v.seesPost && !(v.name === 'signedOut' && v.hidesOthersReplies);
const throughHost = (shows) => (v) => shows(v) && !(v.name === 'author' && v.hidesHostFromAuthor);
const throughRoot = (shows) => (v) => shows(v) && !(v.name === 'author' && v.hidesRootFromAuthor);
const inThread = throughRoot((v) => v.seesReply && !v.isSpaceGone);

const inQuote = (shows) => throughHost((v) => shows(v) && !v.hasQuotesOff);
const inItems = (type) => () => `{ inbox(types: [${type}]) { edges { node { post { text } } } } }`;

const TARGET = 'target { ... on Post { text } }';
const inQueues = (fields, args = '') =>
  `{ ${[true, false].map((isOpen) => `${isOpen}: moderationCases(isOpen: ${isOpen}, first: 100 ${args}) { edges { node { ${fields} } } }`).join(' ')} }`;
const isModerator = (v) => ['owner', 'moderator'].includes(v.name);

const IN_SPACE = `{ feed ${PAGE} }`;
const inSpace = (v) => v.seesPost && v.isListed && (v.isOpen || v.isMember || v.name === 'staff');
const asRole =
  (...names) =>
  (v) =>
    inSpace(v) && ['staff', ...names].includes(v.name);
const searching = (s, args) => `{ searchPosts(text: "#${s.author.handle} secret", ${args}) ${PAGE} }`;
const bySearch = (v) =>
  v.seesPost && !v.isLimited && (v.isPublic || v.name === 'author' || (v.isMember && v.isListed));
const changing = (call) => (s) =>
  `mutation { ${call.replace('SPACE', `"${s.space.id}"`).replace('FAN', `"${s.fan.id}"`)} { space ${IN_SPACE} } }`;

/** The fields that a way goes through, its operation, and whether a viewer gets the secret by it. The writes are last. */
export const WAYS = [
  ['Query.post', (s) => on(s.secret, 'text'), seesPost],
  [
    'Query.postChanges PostChange.post',
    (s) => `{ postChanges(ids: ["${s.secret.id}"]) { post { text } } }`,
    seesPost,
  ],
  ['Query.node', (s) => `{ node(id: "${s.secret.id}") { ... on Post { text } } }`, seesPost],
  [
    'Query.nodes',
    (s) => `{ nodes(ids: ["${s.secretReply.id}"]) { ... on Post { text } } }`,
    (v) => v.seesReply,
  ],
  [
    'Query.postByClientId',
    (s) => `{ postByClientId(authorId: "${s.author.id}", clientId: "key") { text } }`,
    (v) => v.seesPost && ['author', 'staff'].includes(v.name),
  ],
  [
    'User.posts PostConnection.edges PostEdge.node',
    (s) => `{ user(id: "${s.author.id}") { posts ${PAGE} } }`,
    unlessInSpace(seesPost),
  ],
  [
    'User.posts',
    (s) => `{ user(id: "${s.author.id}") { posts(spaces: true) ${PAGE} } }`,
    (v) => v.seesPost && !v.isPastBlock,
  ],
  [
    'User.posts',
    (s) => `{ user(id: "${s.author.id}") { posts(spaces: true, replies: true, kinds: ["answer"]) ${PAGE} } }`,
    (v) => v.seesReply && !v.isPastBlock,
  ],
  [
    'User.pinnedPosts',
    (s) => `{ user(id: "${s.author.id}") { pinnedPosts { text } } }`,
    unlessInSpace(seesPost),
  ],
  ...ORDERS.map((order) => [
    'Query.space Space.feed',
    (s) => `{ space(id: "${s.space.id}") { feed(order: ${order}) ${PAGE} } }`,
    inSpace,
  ]),
  [
    'Space.pinnedPosts',
    (s) => `{ node(id: "${s.space.id}") { ... on Space { pinnedPosts { text } } } }`,
    inSpace,
  ],
  [
    'Query.spacesByKey',
    (s) => `{ spacesByKey(keys: ["${s.space.key}"]) { feed(kinds: ["post"]) ${PAGE} } }`,
    inSpace,
  ],
  [
    'Query.findSpaces SpaceConnection.edges SpaceEdge.node',
    (s) => `{ findSpaces(text: "${s.space.name}", first: 1) { edges { node ${IN_SPACE} } } }`,
    (v) => inSpace(v) && v.isFound,
  ],
  [
    'Query.mySpaces',
    () =>
      `{ ${['REQUESTED', 'INVITED', 'BANNED'].map((state) => `${state}: mySpaces(state: ${state}, first: 1) { edges { node ${IN_SPACE} } }`).join(' ')} }`,
    (v) => inSpace(v) && ['requested', 'invited', 'banned'].includes(v.name),
  ],
  ['Post.spaces', (s) => on(s.root, `spaces ${IN_SPACE}`), throughRoot(inSpace)],
  [
    'FeedEdge.space',
    () => `{ feed(first: 10) { edges { space { pinnedPosts { text } } } } }`,
    (v) => inSpace(v) && v.isMember && !v.isSpaceRemoved,
  ],
  [
    'InboxItem.space',
    () => `{ inbox(first: 1, types: [SPACE_INVITED]) { edges { node { space ${IN_SPACE} } } } }`,
    (v) => inSpace(v) && v.name === 'invited',
  ],
  [
    'User.posts',
    (s) => `{ user(id: "${s.author.id}") { posts(replies: true, kinds: ["answer"]) ${PAGE} } }`,
    unlessInSpace((v) => v.seesReply),
  ],
  ['User.posts', (s) => `{ user(id: "${s.host.id}") { posts(reposts: true) ${PAGE} } }`, asRepost],
  ['Query.feed FeedConnection.edges FeedEdge.node', () => `{ feed ${PAGE} }`, inFeed],
  ['Query.feed', () => `{ feed(kinds: ["post"], order: RANKED) ${PAGE} }`, inFeed],
  ['Post.feedEdge', (s) => on(s.secret, 'feedEdge { node { text } }'), (v) => withAccount(v) && v.hasRoute],
  [
    'Post.feedEdge',
    (s) => on(s.secret, `feedEdge(cursor: "${s.repostCursor}") { node { text } }`),
    (v) => v.hasAccount && !v.hasRoute && asRepost(v),
  ],
  [
    'Query.taggedPosts',
    (s) => `{ taggedPosts(tag: "${s.author.handle}") ${PAGE} }`,
    (v) => v.seesPost && v.isPublic && !v.isLimited,
  ],
  ['Query.searchPosts', (s) => searching(s, 'kinds: ["post"]'), bySearch],
  ['Query.searchPosts', (s) => searching(s, `spaceId: "${s.space.id}"`), (v) => bySearch(v) && inSpace(v)],
  [
    'Query.searchPosts',
    (s) => searching(s, 'kinds: ["answer"]'),
    (v) => v.seesReply && v.name === 'author' && !v.isAuthorLimited,
  ],
  [
    'Query.userList UserList.feed',
    (_s, own) => `{ userList(id: "${own.list.id}") { feed ${PAGE} } }`,
    inList(withAccount),
  ],
  ['Query.userLists', () => `{ userLists { feed(reposts: false) ${PAGE} } }`, inList(withAccount)],
  [
    'Query.forYou ForYouConnection.edges ForYouEdge.node',
    (_s, own) => `{ forYou(first: 100, after: "${own.scroll}") ${PAGE} }`,
    (v) => v.name !== 'author' && inFeed(v) && !v.isLimited,
  ],
  ['Query.reactedPosts', () => `{ reactedPosts ${PAGE} }`, withAccount],
  ['Query.bookmarkedPosts', () => `{ bookmarkedPosts ${PAGE} }`, withAccount],
  ['Post.quoted', (s) => on(s.quote, 'quoted { text }'), inQuote(seesPost)],
  ...ORDERS.map((order) => ['Post.replies', (s) => on(s.root, `replies(order: ${order}) ${PAGE}`), inThread]),
  ['Post.thread', (s) => on(s.root, `thread ${PAGE}`), inThread],
  ['Post.replyTo', (s) => on(s.answer, 'replyTo { text }'), throughRoot((v) => v.seesReply)],
  ['Post.replyTo', (s, own) => on(own.reply, 'replyTo { text }'), throughOwnReply],
  ['Post.threadRoot', (s, own) => on(own.reply, 'threadRoot { text }'), throughOwnReply],
  [
    'Query.recentPosts',
    (s) => `{ recentPosts(first: 1, after: "${s.aboveSecret}") ${PAGE} }`,
    (v) => v.seesPost && v.name === 'staff',
  ],
  [
    'Query.changeEvents ChangeEventConnection.edges ChangeEventEdge.node ChangeEvent.post',
    (s) =>
      `{ changeEvents(first: 1, after: "${s.beforeSecret}", types: ["post.created"]) { edges { node { post { text } } } } }`,
    (v) => v.seesPost && v.name === 'staff',
  ],
  [
    'Query.recentChangeEvents',
    (s) =>
      `{ recentChangeEvents(first: 1, after: "${s.afterSecret}", types: ["post.created"]) { edges { node { post { text } } } } }`,
    (v) => v.seesPost && v.name === 'staff',
  ],
  ['Query.inbox InboxConnection.edges InboxEdge.node InboxItem.post', inItems('MENTIONED'), inInbox],
  ['InboxItem.post', inItems('POLL_ENDED'), (v) => (v.name === 'author' ? inOwnInbox(v) : withAccount(v))],
  ['InboxItem.post', inItems('MODERATED'), inOwnInbox],
  ['InboxItem.post', inItems('REPORT_DECIDED'), (v) => withAccount(v) && v.name !== 'author'],
  [
    'Query.moderationCase ModerationCase.target',
    (s) => `{ moderationCase(targetId: "${s.secret.id}") { ${TARGET} } }`,
    (v) => v.seesPost && v.name === 'staff',
  ],
  [
    'Query.moderationCases ModerationCaseConnection.edges ModerationCaseEdge.node',
    () => inQueues(TARGET),
    (v) => v.seesPost && v.name === 'staff',
  ],
  [
    'Query.moderationCases',
    (s) => inQueues(TARGET, `spaceId: "${s.space.id}"`),
    (v) => v.seesPost && (v.name === 'staff' || isModerator(v)),
  ],
  // A case's copies are no posts, and outlast some revocations.
  [
    'Query.moderationCases',
    (s) => inQueues('content latestReports { content }', `spaceId: "${s.space.id}"`),
    (v) =>
      v.name === 'staff'
        ? !v.isErased && !v.isSpaceGone
        : isModerator(v) && (v.seesPost || v.isByModerator || v.isExpired),
  ],
  ['Query.inboxEdge', (_s, own) => `{ inboxEdge(id: "${own.itemId}") { node { post { text } } } }`, inInbox],
  [
    'Subscription.inboxItemAdded',
    () => 'subscription { inboxItemAdded { node { type post { text } } } }',
    inInbox,
  ],
  ['Subscription.postAdded', () => 'subscription { postAdded { node { text } } }', inFeed],
  [
    'Subscription.postAdded',
    () => 'subscription { postAdded { node { id quoted { text } } } }',
    inQuote(withAccount),
  ],
  [
    'Subscription.postChanged',
    (s) => `subscription { postChanged(ids: ["${s.secret.id}"]) { post { text replyCount } } }`,
    seesPost,
  ],
  ...[
    'createUserList(name: "author")',
    'renameUserList(id: LIST, name: "author")',
    'addToUserList(id: LIST, userId: HOST)',
    'removeFromUserList(id: LIST, userId: HOST)',
  ].map((call) => [
    `Mutation.${call.split('(')[0]} UserListPayload.list`,
    (s, own) =>
      `mutation { ${call.replace('LIST', `"${own.list.id}"`).replace('HOST', `"${s.host.id}"`)} { list { feed(reposts: false) ${PAGE} } } }`,
    inList(asWriter),
  ]),
  ['Mutation.react PostPayload.post', marking('react'), asReactor],
  // The poll has closed, and this is the vote that each account has in it.
  ['Mutation.vote', marking('vote', 'options: [0]'), asReactor],
  ['Mutation.unreact UndoPayload.post', marking('unreact'), asWriter],
  ['Mutation.repost', marking('repost'), (v) => asWriter(v) && v.isPublic],
  ['Mutation.undoRepost', marking('undoRepost'), asWriter],
  ['Mutation.bookmark', marking('bookmark'), asWriter],
  [
    'Mutation.setThreadMuted',
    (s) => `mutation { setThreadMuted(postId: "${s.secret.id}", isMuted: false) { post { text } } }`,
    asWriter,
  ],
  ['Mutation.showLess', marking('showLess'), asWriter],
  ['Mutation.unbookmark', marking('unbookmark'), asWriter],
  [
    'Mutation.createPost CreatePostPayload.post',
    (s) =>
      `mutation { createPost(input: { text: "", quoteId: "${s.secret.id}" }) { post { quoted { text } } } }`,
    (v) => asActor(v) && (!v.hasQuotesOff || v.name === 'author'),
  ],
  [
    'Mutation.editPost EditPostPayload.post',
    (s, own) => `mutation { editPost(id: "${own.reply.id}", text: "a") { post { replyTo { text } } } }`,
    asReplier,
  ],
  [
    'Mutation.updatePost',
    (s, own) =>
      `mutation { updatePost(input: { id: "${own.reply.id}", text: "b" }) { post { threadRoot { text } } } }`,
    asReplier,
  ],
  [
    'Mutation.createSpace SpacePayload.space',
    () =>
      `mutation { createSpace(clientId: "key", input: { name: "mine", reading: EVERYONE, posting: EVERYONE, joining: OPEN }) { space ${IN_SPACE} } }`,
    unlessInSpace((v) => asWriter(v) && v.name === 'author' && !v.isWithheld && !v.isExpired),
  ],
  ['Mutation.updateSpace', changing('updateSpace(id: SPACE, input: { about: "a" })'), asRole('owner')],
  [
    'Mutation.upsertSpaces UpsertSpacesPayload.spaces',
    (s) =>
      `mutation { upsertSpaces(spaces: { key: "${s.space.key}", space: { about: "b" } }) { spaces ${IN_SPACE} } }`,
    asRole(),
  ],
  [
    'Mutation.setMembership MembershipPayload.space',
    changing('setMembership(spaceId: SPACE, userId: FAN, state: NONE)'),
    asRole('owner', 'moderator'),
  ],
  [
    'Mutation.setPinned',
    (s) => `mutation { setPinned(postId: "${s.secret.id}", isPinned: false) { post { text } } }`,
    asWriter,
  ],
  [
    'Mutation.removeFromSpace',
    (s, own) =>
      `mutation { removeFromSpace(spaceId: "${own.space.id}", postId: "${s.secret.id}") { post { text } } }`,
    (v) => asWriter(v) || (v.seesPost && v.name === 'staff'),
  ],
  ['Mutation.leaveSpace', changing('leaveSpace(id: SPACE)'), (v) => asWriter(v) && inSpace(v) && v.isOpen],
  [
    'Mutation.joinSpace',
    changing('joinSpace(id: SPACE)'),
    (v) =>
      asWriter(v) && v.isListed && (v.isOpen || !v.isSpacePost) && !v.isSpaceRemoved && v.name !== 'banned',
  ],
];
