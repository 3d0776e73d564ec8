import { expect, test } from 'vitest';
import { eventsOf, inboxOf, unreadOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofPost, ofSpace, ofUser } from '../support/client.ts';
import { caseOf, casesOf, endNow, inAnHour, moderationOf } from '../support/moderation.ts';
import { outcomeOf, PAGE, spaceWith } from '../support/spaces.ts';

const app = useApp();

const stateOf = async (client, target) => (await moderationOf(client, target))?.state;

async function toldTo(client) {
  await app.drain();
  const edges = await client.edges(
    'inbox LIST(types: [MODERATED])',
    'node { targetId actors { id } post { text } decision { action reason message by } }',
  );
  return edges.map(({ node }) => node);
}

test('a removed post is left to its author and staff with its thread, and comes back whole', async () => {
  const [author, reader] = await app.signUpAll('author', 'reader');
  await reader.follow(author);
  const post = await author.post('hello #removal');
  const reply = await reader.reply(post, 'an answer');
  const seen = async () => [
    await reader.wholeFeed(),
    await app.signedOut.entries('taggedPosts LIST(tag: "removal")'),
    await app.signedOut.viewPost(reply),
    (await reader.view(author, 'postCount')).postCount,
  ];
  await app.drain();
  const before = await seen();
  expect(before).toEqual([['hello #removal'], ['hello #removal'], { text: 'an answer' }, 1]);

  await app.staff.decide(post, 'REMOVE', { reason: 'hate', message: 'Rule 3' });
  expect(await seen()).toEqual([[], [], null, 0]);
  expect(await author.view(author, 'postCount')).toEqual({ postCount: 1 });
  expect(await moderationOf(author, post)).toEqual({
    state: 'REMOVED',
    labels: [],
    reason: 'hate',
    message: 'Rule 3',
    until: null,
    canAppeal: true,
  });
  expect(await toldTo(author)).toEqual([
    {
      targetId: post.id,
      actors: [],
      post: { text: 'hello #removal' },
      decision: { action: 'REMOVE', reason: 'hate', message: 'Rule 3', by: null },
    },
  ]);
  expect(await outcomeOf(author.updatePost(post, { text: 'changed' }))).toBe('FORBIDDEN');
  expect(await differencesIn(app)).toEqual([]);

  await app.staff.decide(post, 'RESTORE');
  await app.drain();
  expect(await seen()).toEqual(before);
  expect(await moderationOf(reader, post)).toBeNull();
  expect(await differencesIn(app)).toEqual([]);
});

test('a limit keeps a post or an account from strangers, and leaves it to followers', async () => {
  const [author, fan, stranger] = await app.signUpAll('limitee', 'fan', 'stranger');
  await fan.follow(author);
  await stranger.follow(fan);
  await stranger.followTag('limits');
  const post = await author.post('about #limits');
  const hasPost = async (client, list) => (await client.entries(list)).includes(post.text);
  const hasAuthor = async (list) => (await stranger.people(list)).includes(author.handle);
  const found = async () => ({
    post: [
      await hasPost(stranger, 'taggedPosts LIST(tag: "limits")'),
      await hasPost(stranger, 'feed LIST()'),
      (await fan.edges('forYou LIST()', 'node { text }')).some(({ node }) => node.text === post.text),
    ],
    account: [
      await hasAuthor(`findUsers LIST(text: "${author.handle}")`),
      await hasAuthor(`searchUsers LIST(prefix: "${author.handle}")`),
      await hasAuthor('suggestions LIST()'),
    ],
    own: [await hasPost(fan, 'feed LIST()'), await hasPost(stranger, ofUser(author, 'posts'))],
  });
  const [yes, no, own] = [
    [true, true, true],
    [false, false, false],
    [true, true],
  ];
  for (const [target, account] of [
    [post, yes],
    [author, no],
  ]) {
    await app.drain();
    expect(await found()).toEqual({ post: yes, account: yes, own });
    await app.staff.decide(target, 'LIMIT');
    expect(await found()).toEqual({ post: no, account, own });
    expect(await differencesIn(app)).toEqual([]);
    await app.staff.decide(target, 'RESTORE');
  }
});

test('a removed space is left to its owners and staff, and its own posts go with it', async () => {
  const [space, owner, member, other] = await spaceWith(app, { ...PAGE, isListed: true }, 'member', 'other');
  const own = await other.postIn(space, 'for the space', { audience: 'SPACE' });
  const open = await other.postIn(space, 'for all');
  await app.drain();
  await app.staff.decide(space, 'REMOVE');
  expect([await member.viewSpace(space), await member.viewPost(own), await member.wholeFeed()]).toEqual([
    null,
    null,
    [],
  ]);
  expect(await member.viewPost(open, 'spaces { id }')).toEqual({ spaces: [] });
  expect(await outcomeOf(owner.postIn(space, 'more'))).toBe('FORBIDDEN');
  expect(await owner.entries(ofSpace(space, 'feed'))).toEqual(['for all', 'for the space']);
  expect([(await toldTo(owner)).length, await toldTo(member)]).toEqual([1, []]);

  await owner.appeal(space);
  await app.staff.decide(space, 'LIMIT');
  expect(await member.wholeFeed()).toEqual(['for all', 'for the space']);
  expect(await member.edges('findSpaces LIST(text: "")', 'node { id }')).not.toContainEqual({
    node: { id: space.id },
  });
});

test('a decision undoes itself at its end, and leaves what was there before it', async () => {
  const account = await app.signUp();
  await app.staff.decide(account, 'LIMIT', { reason: 'other' });
  await app.staff.decide(account, 'LABEL', { labels: ['bot'], until: inAnHour() });
  const until = inAnHour();
  await app.staff.decide(account, 'SUSPEND', { until });
  expect(await moderationOf(account, account)).toMatchObject({ state: 'SUSPENDED', until, labels: ['bot'] });

  await endNow(app, account, 'SUSPEND');
  await expect
    .poll(() => moderationOf(account, account))
    .toMatchObject({ state: 'LIMITED', reason: 'other', labels: ['bot'] });
  await endNow(app, account, 'LABEL');
  await expect.poll(() => moderationOf(account, account)).toMatchObject({ state: 'LIMITED', labels: [] });
  expect((await caseOf(app.staff, account)).decisions.map(({ action, by }) => `${action} ${by}`)).toEqual([
    'RESTORE null',
    'RESTORE null',
    'SUSPEND service',
    'LABEL service',
    'LIMIT service',
  ]);
});

test('a decision takes with it only the labels that it added, and a milder one keeps them', async () => {
  const author = await app.signUp();
  const post = await author.post('hello');
  const labels = async () => (await moderationOf(author, post)).labels;
  await app.staff.decide(post, 'LABEL', { labels: ['graphic'] });
  for (const action of ['LABEL', 'LIMIT']) {
    await app.staff.decide(post, action, { labels: ['graphic', 'disputed'], until: inAnHour() });
    await endNow(app, post, action);
    expect(await labels()).toEqual(['graphic']);
  }
  await app.staff.decide(post, 'REMOVE', { labels: ['graphic', 'gore'] });
  await app.staff.decide(post, 'LIMIT');
  expect(await labels()).toEqual(['graphic', 'gore']);
  await app.staff.decide(post, 'RESTORE');
  expect(await labels()).toEqual([]);
});

test('a limit that ends under a removal is not told as a RESTORE', async () => {
  const author = await app.signUp();
  const post = await author.post('hello');
  await app.staff.decide(post, 'LIMIT', { until: inAnHour() });
  await app.staff.decide(post, 'REMOVE');
  await endNow(app, post, 'LIMIT');
  expect((await toldTo(author)).map(({ decision }) => decision.action)).toEqual(['REMOVE', 'LIMIT']);
  expect(await stateOf(author, post)).toBe('REMOVED');
});

test('a suspension keeps its end through deleting the account and signing up again', async () => {
  const [account, until] = [await app.signUp(), inAnHour()];
  await app.staff.decide(account, 'SUSPEND', { until });
  await account.deleteAccount();
  await app.drain();
  await account.ask(`mutation { createAccount(input: { handle: "${account.handle}" }) { user { id } } }`);
  const again = await app.signInExisting(account.subject);
  expect(await moderationOf(again, again)).toMatchObject({ state: 'SUSPENDED', until });
  await endNow(app, again, 'SUSPEND');
  await expect.poll(() => stateOf(again, again)).toBe('CLEAR');
});

test('each decision can be appealed once, even while suspended, and the answer is told', async () => {
  const [account, other] = await app.signUpAll('account', 'other');
  expect(await outcomeOf(account.appeal(account))).toBe('FORBIDDEN');
  await app.staff.decide(account, 'SUSPEND');
  expect(await outcomeOf(other.appeal(account))).toBe('NOT_FOUND');
  await account.appeal(account, 'It was my cat');
  await account.appeal(account, 'It was my cat');
  expect(await caseOf(app.staff, account)).toMatchObject({ isOpen: true, appeal: 'It was my cat' });

  await app.staff.decide(account, 'DISMISS', { message: 'It stands' });
  expect(await caseOf(app.staff, account)).toMatchObject({ isOpen: false, appeal: null });
  expect((await toldTo(account))[0].decision).toMatchObject({ action: 'DISMISS', message: 'It stands' });
  expect(await moderationOf(account, account)).toMatchObject({ state: 'SUSPENDED', canAppeal: false });
  expect(await outcomeOf(account.appeal(account, 'Again'))).toBe('FORBIDDEN');

  await app.staff.decide(account, 'LIMIT');
  await account.appeal(account, 'Again');
});

test('a suspension with no decision behind it can be appealed once too', async () => {
  const account = await app.signUp();
  await app.sql('UPDATE users SET suspended = true WHERE id = $1', account.rowId);
  expect(await moderationOf(account, account)).toMatchObject({ state: 'SUSPENDED', canAppeal: true });
  await account.appeal(account);
  expect(await outcomeOf(account.appeal(account, 'Again'))).toBe('FORBIDDEN');
  expect(await caseOf(app.staff, account)).toMatchObject({ isOpen: true, appeal: 'Please look again' });
});

test('setSuspended and a deletion by staff are decisions, and setSuspended undoes only the suspension', async () => {
  const author = await app.signUp();
  const post = await author.post('gone');
  await app.staff.deletePost(post);
  expect((await caseOf(app.staff, post)).decisions).toMatchObject([{ action: 'REMOVE', by: 'service' }]);
  expect(await toldTo(author)).toMatchObject([
    { targetId: post.id, post: null, decision: { action: 'REMOVE' } },
  ]);
  expect(await outcomeOf(app.staff.decide(post, 'RESTORE'))).toBe('NOT_FOUND');

  await app.staff.decide(author, 'LIMIT', { labels: ['bot'] });
  for (const suspended of [true, true, false, false]) await app.staff.suspend(author, suspended);
  expect((await caseOf(app.staff, author)).decisions.map(({ action }) => action)).toEqual([
    'RESTORE',
    'SUSPEND',
    'LIMIT',
  ]);
  expect(await moderationOf(author, author)).toMatchObject({ state: 'LIMITED', labels: ['bot'] });
});

test('staff cannot suspend their own account by either mutation', async () => {
  const account = await app.signUp();
  const staff = await app.signIn(account.subject, { admin: true });
  expect(await outcomeOf(staff.suspend(account))).toBe('FORBIDDEN');
  expect(await outcomeOf(staff.decide(account, 'SUSPEND'))).toBe('FORBIDDEN');
  expect(await stateOf(account, account)).toBe('CLEAR');
});

test('a decision that is sent twice is made once, and each report, decision and appeal is one event', async () => {
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  const post = await author.post('hello');
  const twice = (send) =>
    send()
      .then(send)
      .then(() => app.drain());
  const events = await eventsOf(app, async () => {
    await twice(() => reporter.report(post, 'hate', 'Look at this'));
    await twice(() => app.staff.decide(post, 'REMOVE'));
    await twice(() => author.appeal(post));
    await twice(() => app.staff.decide(post, 'RESTORE'));
  });
  const [postId, staff] = [post.id, 'service'];
  expect(events.filter(({ type }) => type !== 'inbox.added')).toMatchObject([
    { type: 'report.created', userId: reporter.id, targetId: author.id, postId, detail: 'hate' },
    { type: 'decision.created', userId: author.id, postId, detail: 'REMOVE', staff, version: '1' },
    { type: 'appeal.created', userId: author.id, postId, version: '1' },
    { type: 'decision.created', userId: author.id, postId, detail: 'RESTORE', staff, version: '2' },
  ]);
  expect([await unreadOf(author), await inboxOf(reporter)]).toEqual([2, ['REPORT_DECIDED by : hello']]);
});

test("an author's labels and a moderator's are shown together, and the author cannot take off the latter", async () => {
  const author = await app.signUp();
  const post = await author.post('hello', { labels: ['spoiler'] });
  await app.staff.decide(post, 'LABEL', { labels: ['graphic', 'spoiler'] });
  expect(await app.signedOut.viewPost(post, 'labels')).toEqual({ labels: ['spoiler', 'graphic'] });
  expect(await author.updatePost(post, { labels: [] }, 'labels editedAt')).toEqual({
    labels: ['graphic', 'spoiler'],
    editedAt: null,
  });
  await app.staff.decide(post, 'LABEL', { labels: ['graphic'] });
  expect(await moderationOf(author, post)).toMatchObject({
    state: 'CLEAR',
    labels: ['graphic'],
    canAppeal: true,
  });
  await app.staff.decide(post, 'RESTORE');
  expect(await app.signedOut.viewPost(post, 'labels')).toEqual({ labels: [] });
});

test('only staff write serverData, which is no edit and outlasts one', async () => {
  const [space, author] = await spaceWith(app, PAGE);
  const post = await author.post('hello', { clientId: 'once' });
  for (const target of [post, author, space]) {
    expect(await app.signedOut.viewNode(target, 'serverData')).toEqual({ serverData: null });
    expect(await outcomeOf(author.setServerData(target, { verified: true }))).toBe('FORBIDDEN');
    await app.staff.setServerData(target, { verified: true });
  }
  expect(await author.post('hello', { clientId: 'once' })).toEqual(post);
  expect(await author.viewPost(post, 'editedAt')).toEqual({ editedAt: null });
  await author.updatePost(post, { data: { verified: false } });
  await author.update({ data: { verified: false } });
  await author.updateSpace(space, { data: { verified: false } });
  for (const target of [post, author, space]) {
    expect(await app.signedOut.viewNode(target, 'serverData')).toEqual({ serverData: { verified: true } });
    await app.staff.setServerData(target, null);
    expect(await app.signedOut.viewNode(target, 'serverData')).toEqual({ serverData: null });
  }
});

test('a bad decision is refused with its cause, and changes nothing', async () => {
  const author = await app.signUp();
  const post = await author.post('hello');
  for (const [target, action, more, field] of [
    [post, 'SUSPEND', {}, 'action'],
    [author, 'REMOVE', {}, 'action'],
    [post, 'REMOVE', { reason: null }, 'reason'],
    [post, 'REMOVE', { reason: 'boring' }, 'reason'],
    [post, 'LABEL', {}, 'labels'],
    [post, 'LABEL', { labels: ['Not a label'] }, 'labels'],
    [post, 'DISMISS', { labels: ['a'] }, 'labels'],
    [post, 'RESTORE', { until: inAnHour() }, 'until'],
    [post, 'LIMIT', { until: '2001-01-01T00:00:00Z' }, 'until'],
    [post, 'LIMIT', { message: 'x'.repeat(1001) }, 'message'],
    [{ id: 'p1_1' }, 'REMOVE', {}, 'targetId'],
    [{ id: 's1' }, 'REMOVE', {}, 'targetId'],
    [{ id: `s${author.rowId}` }, 'REMOVE', {}, 'targetId'],
    [{ id: 'nothing' }, 'REMOVE', {}, 'targetId'],
  ])
    await expect(app.staff.decide(target, action, more), `${action} ${field}`).rejects.toMatchObject({
      field,
    });
  for (const target of [post, author]) {
    expect(await outcomeOf(author.decide(target, 'RESTORE'))).toBe('FORBIDDEN');
    expect(await outcomeOf(app.signedOut.decide(target, 'RESTORE'))).toBe('UNAUTHENTICATED');
    expect(await caseOf(app.staff, target)).toBeNull();
  }
});

test('a removed reply leaves its thread, and the replies below it stay', async () => {
  const [author, rude] = await app.signUpAll('author', 'rude');
  const post = await author.post('root');
  const reply = await rude.reply(post, 'rude');
  await author.reply(reply, 'calm');
  await app.drain();
  await app.staff.decide(reply, 'REMOVE');
  expect(await author.entries(ofPost(post, 'thread'))).toEqual(['calm']);
  expect([await inboxOf(author), await unreadOf(author)]).toEqual([[], 0]);
  expect((await casesOf(app.staff, 'isOpen: false', 'targetId'))[0]).toEqual({ targetId: reply.id });
});
