import { expect, test } from 'vitest';
import { inboxOf, itemsOf } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { caseOf, casesOf } from '../support/moderation.ts';
import { outcomeOf, SECRET, spaceWith } from '../support/spaces.ts';

const app = useApp();

const many = (count) => app.signUpAll(...Array(count).fill('reporter'));

test('a case shows what was reported after its author has edited it, and deleted it', async () => {
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  const post = await author.post('rude', { mediaIds: ['picture'], data: { a: 1 } });
  await reporter.report(post, 'hate', 'Look');
  const content = { text: 'rude', mediaIds: ['picture'], data: { a: 1 } };
  const latestReports = [{ reason: 'hate', text: 'Look', reporter: { handle: reporter.handle }, content }];
  await author.updatePost(post, { text: 'sweet', mediaIds: [] });
  expect(await caseOf(app.staff, post)).toMatchObject({
    target: { id: post.id },
    content: { text: 'sweet' },
    latestReports,
  });
  await author.deletePost(post);
  await app.drain();
  expect(await caseOf(app.staff, post)).toMatchObject({
    isOpen: true,
    target: null,
    content: null,
    latestReports,
  });
  await app.staff.decide(post, 'REMOVE');
  expect((await caseOf(app.staff, post)).isOpen).toBe(false);
});

test('an account and a space are reported as they are', async () => {
  const [space, owner, member] = await spaceWith(app, { about: 'Before' }, 'member');
  await owner.update({ bio: 'Before', data: { a: 1 } });
  await member.report(owner, 'impersonation');
  await member.report(space, 'illegal');
  await owner.update({ bio: 'After' });
  await owner.deleteSpace(space);
  expect(await caseOf(app.staff, owner)).toMatchObject({
    content: { bio: 'After' },
    latestReports: [{ content: { handle: owner.handle, bio: 'Before', data: { a: 1 } } }],
  });
  expect(await caseOf(app.staff, space)).toMatchObject({
    target: null,
    latestReports: [{ content: { about: 'Before' } }],
  });
  await app.staff.decide(space, 'DISMISS');
  await app.drain();
  expect(await inboxOf(member)).toEqual(['REPORT_DECIDED by ']);
});

test('many reports at once are one case with one copy, each reporter counts once, and all are told', async () => {
  const [author, reporters] = [await app.signUp(), await many(30)];
  const post = await author.post('hello');
  await Promise.all(
    [...reporters, ...reporters].map((each, at) => each.report(post, at % 3 === 0 ? 'hate' : 'spam')),
  );
  const shown = await caseOf(app.staff, post);
  expect(shown.reasons).toEqual([
    { reason: 'spam', count: 20 },
    { reason: 'hate', count: 10 },
  ]);
  expect(shown.latestReports).toHaveLength(10);
  expect(await app.sql('SELECT FROM reported_contents WHERE target_id = $1', post.id)).toHaveLength(1);

  await app.staff.decide(post, 'DISMISS');
  await app.drain();
  for (const reporter of reporters)
    expect(await itemsOf(reporter)).toMatchObject([
      { type: 'REPORT_DECIDED', actors: [], actorCount: 0, isUnread: true },
    ]);
  expect(await inboxOf(author)).toEqual([]);
  expect(await differencesIn(app)).toEqual([]);
});

test('a decision about a space tells all of its owners and all of its reporters', async () => {
  const [space, ...owners] = await spaceWith(app, {}, ...Array(12).fill('owner'));
  for (const owner of owners) await app.staff.setMembership(space, owner, { role: 'OWNER' });
  const reporters = await many(14);
  for (const reporter of reporters) await reporter.report(space);
  await app.staff.decide(space, 'LIMIT');
  await app.drain();
  for (const owner of owners) expect(await inboxOf(owner)).toEqual(['MODERATED by ']);
  for (const reporter of reporters) expect(await inboxOf(reporter)).toEqual(['REPORT_DECIDED by ']);
});

test('a decided report opens the case again only if something is new, or a day has passed', async () => {
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  const post = await author.post('one');
  const reopens = async (reason) => {
    await reporter.report(post, reason);
    const { isOpen, reasons } = await caseOf(app.staff, post);
    await app.staff.decide(post, 'DISMISS');
    await app.drain();
    return [isOpen, reasons];
  };
  const once = (reason) => [{ reason, count: 1 }];
  expect(await reopens('spam')).toEqual([true, once('spam')]);
  expect(await reopens('spam')).toEqual([false, once('spam')]);
  expect(await reopens('hate')).toEqual([true, once('hate')]);
  await author.updatePost(post, { text: 'two' });
  expect(await reopens('hate')).toEqual([true, once('hate')]);
  await app.sql(
    'UPDATE reports SET created_at = $2 WHERE target_id = $1',
    post.id,
    new Date(Date.now() - 25 * 3_600_000),
  );
  expect(await reopens('hate')).toEqual([true, once('hate')]);
  expect(await inboxOf(reporter)).toHaveLength(4);
});

test('an author is not told of a decision that only a report has caused to be made again', async () => {
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  const post = await author.post('hello');
  await app.staff.decide(post, 'LIMIT');
  await reporter.report(post);
  await app.staff.decide(post, 'LIMIT');
  await app.drain();
  expect([await inboxOf(author), await inboxOf(reporter)]).toEqual([
    ['MODERATED by : hello'],
    ['REPORT_DECIDED by : hello'],
  ]);
});

test('a report that is under way when its case is decided is decided with it', async () => {
  const [author, first, second] = await app.signUpAll('author', 'first', 'second');
  const post = await author.post('hello');
  await first.report(post);
  const { release } = await hold(app, 'LOCK TABLE report_counts');
  const reporting = second.report(post);
  await untilWaiting(app);
  const deciding = app.staff.decide(post, 'DISMISS');
  await untilWaiting(app, 2);
  await release();
  await Promise.all([reporting, deciding]);
  await app.drain();
  expect(await inboxOf(second)).toEqual(['REPORT_DECIDED by : hello']);
});

test('reports that wait leave other writes their connections', async () => {
  const [author, ...reporters] = await many(1 + app.config.DATABASE_POOL_SIZE);
  const post = await author.post('hello');
  const { release } = await hold(app, 'LOCK TABLE report_counts');
  const reporting = Promise.all(reporters.map((reporter) => reporter.report(post)));
  await untilWaiting(app, Math.floor(app.config.DATABASE_POOL_SIZE / 4));
  await author.postMany('meanwhile', 3);
  await release();
  await reporting;
  expect((await caseOf(app.staff, post)).reasons).toEqual([{ reason: 'spam', count: reporters.length }]);
});

test('a block either way does not stop a report, and what is hidden otherwise cannot be reported', async () => {
  const [space, author, victim] = await spaceWith(app, SECRET, 'victim');
  const stranger = await app.signUp();
  await victim.follow(author);
  const posts = [
    await author.post('a'),
    await author.post('b', { audience: 'FOLLOWERS' }),
    await author.postIn(space, 'c'),
  ];
  const [own, removed, deleted] = [
    await author.post('d', { audience: 'ONLY_ME' }),
    await author.post('e'),
    await author.post('f'),
  ];
  await app.staff.decide(removed, 'REMOVE');
  await author.deletePost(deleted);
  for (const target of [posts[1], posts[2], space, own, { id: 'p1_1' }, { id: 'u1' }, { id: '' }])
    expect(await outcomeOf(stranger.report(target))).toBe('NOT_FOUND');

  await author.act('block', victim);
  await stranger.act('block', author);
  for (const target of [...posts, author]) await victim.report(target);
  await stranger.report(posts[0]);
  for (const target of [own, removed, deleted])
    expect(await outcomeOf(victim.report(target))).toBe('NOT_FOUND');
  expect(await outcomeOf(stranger.report(posts[2]))).toBe('NOT_FOUND');

  await app.staff.decide(posts[0], 'REMOVE');
  await victim.report(posts[0]);
  await app.drain();
  expect(await inboxOf(victim)).toEqual(['REPORT_DECIDED by ']);
});

test('a block lets nobody report, or find out about, a post whose audience they were not in', async () => {
  const [author, follower, stranger] = await app.signUpAll('author', 'follower', 'stranger');
  await follower.follow(author);
  const forFollowers = await author.post('a', { audience: 'FOLLOWERS' });
  const forFriends = await author.post('b', { audience: 'CLOSE_FRIENDS' });
  const outcomesOf = (client) =>
    Promise.all([forFollowers, forFriends].map((post) => outcomeOf(client.report(post))));
  for (const client of [follower, stranger]) await client.act('block', author);
  await author.act('block', follower);
  expect(await outcomesOf(stranger)).toEqual(['NOT_FOUND', 'NOT_FOUND']);
  expect(await outcomesOf(follower)).toEqual(['ok', 'NOT_FOUND']);
});

test('a former follower cannot report, or find out about, a post for followers that was written after the block', async () => {
  const [author, follower] = await app.signUpAll('author', 'follower');
  await follower.follow(author);
  const before = await author.post('a', { audience: 'FOLLOWERS' });
  await author.act('block', follower);
  const after = [await author.post('b', { audience: 'FOLLOWERS' }), await author.reply(before, 'c')];
  // A second block does not move the time of the first.
  await follower.act('block', author);
  await author.act('unblock', follower);
  for (const post of after) expect(await outcomeOf(follower.report(post))).toBe('NOT_FOUND');
  for (const post of [before, await author.post('public')]) await follower.report(post);
});

test('later reports of an edited post do not push out the one that opened its case', async () => {
  const [author, victim] = await app.signUpAll('author', 'victim');
  const post = await author.post('rude');
  await victim.report(post);
  await author.updatePost(post, { text: 'kind' });
  for (const friend of await many(11)) await friend.report(post);
  const { latestReports } = await caseOf(app.staff, post);
  expect(latestReports.map(({ content }) => content.text)).toEqual([...Array(9).fill('kind'), 'rude']);
});

test('a bad report is refused with its cause', async () => {
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  const post = await author.post('hello');
  await expect(reporter.report(post, 'boring')).rejects.toThrow('reason must be one of spam, harassment');
  await expect(reporter.report(post, 'spam', 'x'.repeat(2001))).rejects.toMatchObject({ field: 'text' });
  for (const own of [post, author]) expect(await outcomeOf(author.report(own))).toBe('FORBIDDEN');
  expect(await outcomeOf(app.signedOut.report(post))).toBe('UNAUTHENTICATED');
  await app.staff.suspend(reporter);
  expect(await outcomeOf(reporter.report(post))).toBe('FORBIDDEN');
  expect(await caseOf(app.staff, post)).toBeNull();
});

test('only staff read the queue, and staff do not learn who has reported them', async () => {
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  await reporter.report(author, 'spam', 'It is me');
  expect(await outcomeOf(casesOf(author))).toBe('FORBIDDEN');
  expect(await outcomeOf(caseOf(reporter, author))).toBe('FORBIDDEN');
  const asStaff = await app.signIn(author.subject, { admin: true });
  expect((await caseOf(asStaff, author)).latestReports).toMatchObject([
    { reason: 'spam', reporter: null, text: null },
  ]);
});

test("an erased account's cases go with it, and its own reports stay without their text", async () => {
  const [leaver, other] = await app.signUpAll('leaver', 'other');
  const [own, others] = [await leaver.post('words of the leaver'), await other.post('hello')];
  await other.report(own);
  await leaver.report(others, 'spam', 'words of the leaver');
  await app.pauseWorkers();
  await leaver.deleteAccount();
  const expectGone = async () => {
    expect(await caseOf(app.staff, own)).toBeNull();
    expect(JSON.stringify(await casesOf(app.staff))).not.toContain('words of the leaver');
    expect(await caseOf(app.staff, others)).toMatchObject({ isOpen: true, reasons: [{ count: 1 }] });
  };
  await expectGone();
  await app.startWorkers();
  await app.drain();
  await expectGone();
  expect(await app.sql('SELECT text FROM reports WHERE reporter_id = $1', leaver.rowId)).toEqual([
    { text: null },
  ]);
});

test('the audit finds and mends a wrong count of reports', async () => {
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  await reporter.report(author, 'hate');
  await app.drain();
  await app.sql(`UPDATE report_counts SET reason = 'spam' WHERE owner_id = $1`, author.rowId);
  expect(await differencesIn(app, { repair: true })).toMatchObject([
    { kind: 'report-count' },
    { kind: 'report-count' },
  ]);
  expect((await caseOf(app.staff, author)).reasons).toEqual([{ reason: 'hate', count: 1 }]);
  expect(await differencesIn(app)).toEqual([]);
});

test("open cases are oldest first and closed ones latest first, with the operator's reasons and limit", async () => {
  const own = await startApp({ REPORT_REASONS: 'rude, off-topic', RATE_LIMITS: 'on', REPORTS_PER_HOUR: '9' });
  const [author, reporter, later] = await own.signUpAll('author', 'reporter', 'later');
  expect(await own.signedOut.ask('{ reportReasons }')).toEqual({ reportReasons: ['rude', 'off-topic'] });
  const ids = [];
  for (let count = 0; count < 9; count++) {
    ids.push((await author.post(`post ${count}`)).id);
    await reporter.report({ id: ids.at(-1) }, 'rude');
  }
  expect(await outcomeOf(reporter.report(author, 'rude'))).toBe('RATE_LIMITED');
  await reporter.report({ id: ids[0] }, 'rude');
  await later.report({ id: ids[0] }, 'off-topic');
  const queue = async (args) => (await casesOf(own.staff, args, 'targetId')).map(({ targetId }) => targetId);
  expect(await queue()).toEqual(ids);
  for (const id of ids.slice(0, 8)) await own.staff.decide({ id }, 'DISMISS');
  expect([await queue(), await queue('isOpen: false')]).toEqual([[ids[8]], ids.slice(0, 8).toReversed()]);
});
