import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { texts } from '../support/client.ts';

const app = useApp();
const NO_RELATIONSHIP = {
  following: false,
  requested: false,
  followedBy: false,
  requestedBy: false,
  blocking: false,
  muting: false,
};

test.each(['removeFollower', 'block'])(
  '%s takes a private account away from a suspended follower',
  async (mutation) => {
    const [owner, follower] = [await app.signUp('owner', { isPrivate: true }), await app.signUp('follower')];
    await follower.follow(owner);
    await owner.act('acceptFollowRequest', follower);
    await owner.post('for followers');
    await app.staff.suspend(follower);
    expect(texts(await follower.page(owner, 'posts'))).toEqual(['for followers']);
    await owner.act(mutation, follower);
    expect([await follower.page(owner, 'posts'), await follower.wholeFeed()]).toEqual([null, []]);
  },
);

const CHANGES = {
  unfollow: [(me, other) => me.follow(other), {}],
  removeFollower: [(me, other) => me.update({ isPrivate: true }).then(() => other.follow(me)), {}],
  unmute: [(me, other) => me.act('mute', other), {}],
  unblock: [(me, other) => me.act('block', other), {}],
  mute: [() => {}, { muting: true }],
  block: [(me, other) => me.follow(other), { blocking: true }],
  dismissSuggestion: [() => {}, {}],
};

test.each(Object.keys(CHANGES))('%s works on a suspended account, and lasts', async (mutation) => {
  const [prepare, expected] = CHANGES[mutation];
  const [me, other] = await app.signUpAll('me', 'other');
  await prepare(me, other);
  await app.staff.suspend(other);
  await me.act(mutation, other);
  await app.staff.suspend(other, false);
  expect(await me.view(other, `relationship { ${Object.keys(NO_RELATIONSHIP).join()} }`)).toEqual({
    relationship: { ...NO_RELATIONSHIP, ...expected },
  });
});

test('nothing starts with a suspended account', async () => {
  const [me, other] = [await app.signUp('me', { isPrivate: true }), await app.signUp('other')];
  await other.follow(me);
  await app.staff.suspend(other);
  for (const mutation of ['follow', 'acceptFollowRequest'])
    await expect(me.act(mutation, other)).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('the answer says nothing of a suspended account but its id, in any field of User', async () => {
  const me = await app.signUp('me');
  const blank = await app.signUp('blank');
  const busy = await app.signUp('busy', {
    bio: 'a bio',
    avatarId: 'me.png',
    displayName: 'A name',
    data: { a: 1 },
  });
  await Promise.all([
    busy.follow(me),
    blank.follow(busy),
    busy.post('a post').then((post) => busy.pin(post)),
  ]);
  await blank.act('unfollow', busy).then(() => app.signUp().then((fan) => fan.follow(busy)));
  await busy.update({ isPrivate: true });
  await app.staff
    .decide(busy, 'LABEL', { labels: ['bot'] })
    .then(() => app.staff.setServerData(busy, { a: 1 }));
  await app.drain();

  const INNER = {
    Moderation: '{ state }',
    Media: '{ mediaId }',
    Relationship: `{ ${Object.keys(NO_RELATIONSHIP).join()} }`,
  };
  const { fields } = (await me.ask('{ __type(name: "User") { fields { name type { name } } } }')).__type;
  const selection = fields.map(({ name, type }) => {
    if (name === 'pinnedPosts') return 'pinnedPosts { id }';
    if (name === 'follows') return `follows(userId: "${me.id}")`;
    return `${name} ${type.name?.endsWith('Connection') ? '{ edges { cursor } }' : (INNER[type.name] ?? '')}`;
  });
  const answerFor = async (other) => {
    await app.staff.suspend(other);
    return (await me.ask(`mutation { unmute(userId: "${other.id}") { user { ${selection.join()} } } }`))
      .unmute.user;
  };
  const [ofBlank, ofBusy] = [await answerFor(blank), await answerFor(busy)];
  expect(ofBusy).toEqual({ ...ofBlank, id: busy.id });
  expect(ofBusy).toMatchObject({ handle: '', isSuspended: false, followerCount: 0, posts: null });
});
