import { beforeAll, describe, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { handles, texts, USER_PAGE } from '../support/client.ts';

const app = useApp();

// For each kind of owner: who sees the profile, and who the content. Only followers have the post in their feed.
const EVERYONE = [
  'signed out',
  'no account',
  'stranger',
  'requester',
  'follower',
  'blocked',
  'blocker',
  'self',
  'staff',
  'staff token',
];
const INSIDERS = ['self', 'staff', 'staff token'];
const OWNERS = {
  public: {
    profile: EVERYONE,
    content: EVERYONE.filter((viewer) => !viewer.startsWith('block')),
    feed: ['self', 'follower', 'requester'],
  },
  private: { profile: EVERYONE, content: [...INSIDERS, 'follower'], feed: ['self', 'follower'] },
  suspended: { profile: INSIDERS, content: INSIDERS, feed: ['self'] },
  deleted: { profile: [], content: [], feed: [] },
};

describe.each(Object.entries(OWNERS))('a %s account', (kind, sees) => {
  let owner, friend, post, viewers;

  beforeAll(async () => {
    owner = await app.signUp('owner', { isPrivate: kind === 'private' });
    const [stranger, requester, follower, blocked, blocker] = await app.signUpAll(
      'stranger',
      'requester',
      'follower',
      'blocked',
      'blocker',
    );
    friend = await app.signUp('friend');
    for (const other of [friend, follower, blocked, blocker]) {
      await other.follow(owner);
      await owner.act('acceptFollowRequest', other);
    }
    await requester.follow(owner);
    for (const other of [owner, stranger, requester, follower, blocked, blocker]) await other.follow(friend);
    post = await owner.post('secret');
    await app.drain();
    // What is revoked from here on must not need a worker.
    await app.stopWorkers();
    await owner.act('block', blocked);
    await blocker.act('block', owner);
    if (kind === 'suspended') await app.staff.suspend(owner);
    if (kind === 'deleted') await owner.deleteAccount();
    viewers = {
      'signed out': app.signedOut,
      'no account': await app.signIn('nobody'),
      stranger,
      requester,
      follower,
      blocked,
      blocker,
      self: owner,
      staff: app.staff,
      'staff token': await app.signIn('moderator', { admin: true }),
    };
    return () => app.startWorkers();
  });

  test.each(EVERYONE)('as seen by: %s', async (name) => {
    const viewer = viewers[name];
    const [profile, content, feed] = [sees.profile, sees.content, sees.feed].map((names) =>
      names.includes(name),
    );
    const hasAccount = viewer.id !== undefined && !(name === 'self' && kind === 'deleted');
    const lists = ['followers', 'following', 'friends', 'followersYouKnow']
      .map((list) => `${list} { ${USER_PAGE} }`)
      .join(' ');
    const data = await viewer.ask(
      `query ($id: ID!, $handle: String!, $post: ID!, $friend: ID!) {
        user(id: $id) {
          handle subject followingCount postCount follows(userId: $friend) ${lists} posts { edges { node { text } } }
          relationship { following requested blocking }
        }
        byHandle: user(handle: $handle) { id }
        userNode: node(id: $id) { id }
        searchUsers(prefix: $handle) { ${USER_PAGE} }
        friend: user(id: $friend) { followers { ${USER_PAGE} } following { ${USER_PAGE} } follows(userId: $id) }
        post(id: $post) { text feedEdge { cursor } }
        postNode: node(id: $post) { ... on Post { text } }
      }`,
      { id: owner.id, handle: owner.handle, post: post.id, friend: friend.id },
    );

    const listed = [data.searchUsers, data.friend.followers, data.friend.following].map((list) =>
      handles(list).includes(owner.handle),
    );
    expect([data.user, data.byHandle, data.userNode, data.friend.follows, ...listed].map(Boolean)).toEqual(
      Array(7).fill(profile),
    );
    expect([data.post?.text, data.postNode?.text]).toEqual(Array(2).fill(content ? 'secret' : undefined));
    expect(Boolean(data.post?.feedEdge)).toBe(feed);
    expect(hasAccount && (await viewer.wholeFeed()).includes('secret')).toBe(feed);
    if (!profile) return;

    const { user } = data;
    const followers = [friend, viewers.follower, ...(kind === 'private' ? [] : [viewers.requester])];
    expect(user).toMatchObject({
      subject: INSIDERS.includes(name) ? owner.subject : null,
      followingCount: 1,
      postCount: content ? 1 : 0,
    });
    expect(user.relationship).toEqual(
      hasAccount
        ? {
            following: followers.includes(viewer),
            requested: name === 'requester' && kind === 'private',
            blocking: name === 'blocker',
          }
        : null,
    );
    const seen = [
      user.follows,
      texts(user.posts),
      ...[user.followers, user.following, user.friends, user.followersYouKnow].map(handles),
    ];
    const all = [
      true,
      ['secret'],
      followers.map(({ handle }) => handle).toReversed(),
      [friend.handle],
      [friend.handle],
      hasAccount ? [friend.handle] : [],
    ];
    expect(seen).toEqual(all.map((value) => (content ? value : null)));
  });
});

const REVOCATIONS = {
  unfollow: (reader, author) => reader.act('unfollow', author),
  removeFollower: (reader, author) => author.act('removeFollower', reader),
  'a block by the author': (reader, author) => author.act('block', reader),
  'a block by the reader': (reader, author) => reader.act('block', author),
  suspension: (_reader, author) => app.staff.suspend(author),
  deleteAccount: (_reader, author) => author.deleteAccount(),
  deletePost: (_reader, author, posts) => Promise.all(posts.map((post) => author.deletePost(post))),
};

test.each(Object.keys(REVOCATIONS))(
  'after %s, with no worker, no way in shows the posts',
  async (revocation) => {
    const [reader, friend] = await app.signUpAll('reader', 'friend');
    const author = await app.signUp('author', { isPrivate: true });
    await Promise.all([reader.follow(author), reader.follow(friend)]);
    await author.act('acceptFollowRequest', reader);
    const others = await friend.postMany('friend', 4);
    const posts = [await author.post('one'), await author.post('two'), await author.post('three')];
    await app.drain();
    const before = await reader.feed({ first: 1 });
    expect(texts(before)).toEqual(['three']);

    await app.pauseWorkers();
    await REVOCATIONS[revocation](reader, author, posts);
    expect(await reader.wholeFeed(2)).toEqual(others);
    expect(texts(await reader.feed({ first: 2, after: before.pageInfo.endCursor }))).toEqual(
      others.slice(0, 2),
    );
    expect(texts(await reader.page(author, 'posts')) ?? []).toEqual([]);
    expect(
      await reader.ask('query ($id: ID!) { post(id: $id) { id } node(id: $id) { id } }', posts[0]),
    ).toEqual({ post: null, node: null });
  },
);

test('going private hides the posts at once, and the fields after a mutation see it', async () => {
  const [author, stranger] = await app.signUpAll('author', 'stranger');
  await author.post('hello');
  expect(texts(await stranger.page(author, 'posts'))).toEqual(['hello']);
  await stranger.follow(author);
  await app.pauseWorkers();
  await author.update({ isPrivate: true });
  expect(await app.signedOut.page(author, 'posts')).toBeNull();
  const user = 'user { relationship { following } following { edges { cursor } } }';
  expect(
    await stranger.ask(
      `mutation ($id: ID!) { mute(userId: $id) { ${user} } unfollow(userId: $id) { ${user} } }`,
      { id: author.id },
    ),
  ).toEqual({
    mute: { user: { relationship: { following: true }, following: { edges: [] } } },
    unfollow: { user: { relationship: { following: false }, following: null } },
  });
});
