// The table of ways to a post. `s` is a scene of ways.test.ts, `own` what one viewer has in it, and `v` what holds for that viewer.
export const INSIDERS = ['author', 'staff'];
export const OTHERS = ['friend', 'follower', 'stranger'];

const PAGE = '{ edges { node { text } } }';
const on = (post, fields) => `{ post(id: "${post.id}") { ${fields} } }`;
const marking = (mutation) => (s) => `mutation { ${mutation}(postId: "${s.secret.id}") { post { text } } }`;
const seesPost = (v) => v.seesPost;
const withAccount = (v) => v.seesPost && v.hasAccount;
const inFeed = (v) => withAccount(v) && (v.name !== 'stranger' || v.isReposted);
const inInbox = (v) => v.seesPost && OTHERS.includes(v.name);
const asRepost = (v) => v.seesPost && v.isReposted;
const asWriter = (v) => withAccount(v) && !(v.name === 'author' && v.stopsAuthor);
/** A viewer with no account goes through the stranger's reply. */
const throughOwnReply = (v) => v.seesPost && !(v.name === 'signedOut' && v.hidesOthersReplies);
const throughHost = (shows) => (v) => shows(v) && !(v.name === 'author' && v.hidesHostFromAuthor);

/** The fields that a way goes through, its operation, and whether a viewer gets the secret by it. The writes are last. */
export const WAYS = [
  ['Query.post', (s) => on(s.secret, 'text'), seesPost],
  ['Query.node', (s) => `{ node(id: "${s.secret.id}") { ... on Post { text } } }`, seesPost],
  [
    'Query.nodes',
    (s) => `{ nodes(ids: ["${s.secretReply.id}"]) { ... on Post { text } } }`,
    (v) => v.seesReply,
  ],
  [
    'Query.postByClientId',
    (s) => `{ postByClientId(authorId: "${s.author.id}", clientId: "key") { text } }`,
    (v) => v.seesPost && INSIDERS.includes(v.name),
  ],
  [
    'User.posts PostConnection.edges PostEdge.node',
    (s) => `{ user(id: "${s.author.id}") { posts ${PAGE} } }`,
    seesPost,
  ],
  [
    'User.posts',
    (s) => `{ user(id: "${s.author.id}") { posts(replies: true, kinds: ["answer"]) ${PAGE} } }`,
    (v) => v.seesReply,
  ],
  ['User.posts', (s) => `{ user(id: "${s.host.id}") { posts(reposts: true) ${PAGE} } }`, asRepost],
  ['Query.feed FeedConnection.edges FeedEdge.node', () => `{ feed ${PAGE} }`, inFeed],
  ['Query.feed', () => `{ feed(kinds: ["post"], order: RANKED) ${PAGE} }`, inFeed],
  [
    'Post.feedEdge',
    (s) => on(s.secret, 'feedEdge { node { text } }'),
    (v) => withAccount(v) && v.name !== 'stranger',
  ],
  [
    'Post.feedEdge',
    (s) => on(s.secret, `feedEdge(cursor: "${s.repostCursor}") { node { text } }`),
    (v) => v.name === 'stranger' && asRepost(v),
  ],
  [
    'Query.taggedPosts',
    (s) => `{ taggedPosts(tag: "${s.author.handle}") ${PAGE} }`,
    (v) => v.seesPost && v.isPublic,
  ],
  [
    'Query.userList UserList.feed',
    (_s, own) => `{ userList(id: "${own.list.id}") { feed ${PAGE} } }`,
    withAccount,
  ],
  ['Query.userLists', () => `{ userLists { feed(reposts: false) ${PAGE} } }`, withAccount],
  [
    'Query.forYou ForYouConnection.edges ForYouEdge.node',
    (_s, own) => `{ forYou(first: 100, after: "${own.scroll}") ${PAGE} }`,
    (v) => v.name !== 'author' && inFeed(v),
  ],
  ['Query.reactedPosts', () => `{ reactedPosts ${PAGE} }`, withAccount],
  ['Query.bookmarkedPosts', () => `{ bookmarkedPosts ${PAGE} }`, withAccount],
  ['Post.quoted', (s) => on(s.quote, 'quoted { text }'), throughHost(seesPost)],
  ['Post.replies', (s) => on(s.root, `replies ${PAGE}`), throughHost((v) => v.seesReply)],
  ['Post.thread', (s) => on(s.root, `thread ${PAGE}`), throughHost((v) => v.seesReply)],
  ['Post.replyTo', (s) => on(s.answer, 'replyTo { text }'), throughHost((v) => v.seesReply)],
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
  [
    'Query.inbox InboxConnection.edges InboxEdge.node InboxItem.post',
    () => '{ inbox(types: [MENTIONED]) { edges { node { post { text } } } } }',
    inInbox,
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
    throughHost(withAccount),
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
    asWriter,
  ]),
  ['Mutation.react PostPayload.post', marking('react'), asWriter],
  ['Mutation.unreact UndoPayload.post', marking('unreact'), asWriter],
  ['Mutation.repost', marking('repost'), (v) => asWriter(v) && v.isPublic],
  ['Mutation.undoRepost', marking('undoRepost'), asWriter],
  ['Mutation.bookmark', marking('bookmark'), asWriter],
  ['Mutation.unbookmark', marking('unbookmark'), asWriter],
  [
    'Mutation.createPost CreatePostPayload.post',
    (s) =>
      `mutation { createPost(input: { text: "", quoteId: "${s.secret.id}" }) { post { quoted { text } } } }`,
    asWriter,
  ],
  [
    'Mutation.editPost EditPostPayload.post',
    (s, own) => `mutation { editPost(id: "${own.reply.id}", text: "a") { post { replyTo { text } } } }`,
    asWriter,
  ],
  [
    'Mutation.updatePost',
    (s, own) =>
      `mutation { updatePost(input: { id: "${own.reply.id}", text: "b" }) { post { threadRoot { text } } } }`,
    asWriter,
  ],
];
