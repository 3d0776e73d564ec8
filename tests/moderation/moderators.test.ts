import { expect, test } from 'vitest';
import { inboxOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofSpace } from '../support/client.ts';
import { caseOf, casesOf, endNow, inAnHour, moderationOf } from '../support/moderation.ts';
import { outcomeOf, PAGE, SECRET, spaceWith } from '../support/spaces.ts';

const app = useApp();

const queueOf = (client, space, isOpen = true) =>
  casesOf(client, `spaceId: "${space.id}", isOpen: ${isOpen}`);
const idsIn = async (queue) => (await queue).map(({ targetId }) => targetId);

/** A club with a reported post. */
async function reportedInClub() {
  const [space, owner, moderator, author, reporter] = await spaceWith(
    app,
    SECRET,
    'moderator',
    'author',
    'reporter',
  );
  await owner.setMembership(space, moderator, { role: 'MODERATOR' });
  const post = await author.postIn(space, 'rude');
  await reporter.report(post, 'hate', 'It is me');
  return { space, owner, moderator, author, reporter, post };
}

test('a moderator sees the cases of the space without their reporters, and nobody else does', async () => {
  const { space, moderator, author, reporter, post } = await reportedInClub();
  const reply = await author.reply(post, 'ruder');
  await reporter.report(reply);
  await reporter.report(await author.post('elsewhere'));
  await reporter.report(space);
  await moderator.act('block', author);
  const queue = await queueOf(moderator, space);
  expect(queue).toMatchObject([
    {
      targetId: post.id,
      latestReports: [{ reason: 'hate', reporter: null, text: null, content: { text: 'rude' } }],
    },
    { targetId: reply.id, target: { id: reply.id } },
  ]);
  expect(await outcomeOf(queueOf(reporter, space))).toBe('FORBIDDEN');
  expect(await outcomeOf(casesOf(moderator))).toBe('FORBIDDEN');
  const [ownSpace, outsider] = await spaceWith(app, {});
  expect(await queueOf(outsider, ownSpace)).toEqual([]);
  expect(await outcomeOf(queueOf(outsider, space))).toBe('NOT_FOUND');
  expect(await outcomeOf(outsider.decide(post, 'REMOVE'))).toBe('NOT_FOUND');
  expect(await outcomeOf(reporter.decide(post, 'REMOVE'))).toBe('FORBIDDEN');
});

test('a moderator sees no case of their own post, and cannot decide about an equal or higher role', async () => {
  const { space, owner, moderator, reporter, post } = await reportedInClub();
  const [own, owners] = [await moderator.postIn(space, 'mine'), await owner.postIn(space, 'above')];
  for (const each of [own, owners]) await reporter.report(each);
  expect(await idsIn(queueOf(moderator, space))).toEqual([post.id, owners.id]);
  for (const each of [own, owners, space])
    expect(await outcomeOf(moderator.decide(each, 'DISMISS'))).toBe('FORBIDDEN');
  await owner.decide(own, 'REMOVE');
  expect(await outcomeOf(moderator.decide(own, 'RESTORE'))).toBe('FORBIDDEN');
  expect(await queueOf(moderator, space, false)).toEqual([]);
});

test("a moderator's removal is told, can be appealed, and can be undone", async () => {
  const { space, moderator, author, reporter, post } = await reportedInClub();
  for (const remove of [() => moderator.decide(post, 'REMOVE'), () => moderator.takeOut(space, post)]) {
    await remove();
    expect(await reporter.viewPost(post)).toBeNull();
    expect([await queueOf(moderator, space), (await caseOf(app.staff, post)).isOpen]).toEqual([[], false]);
    await author.appeal(post, 'Sorry');
    const [appealed] = await queueOf(moderator, space);
    expect(appealed).toMatchObject({ target: null, content: { text: 'rude' }, appeal: 'Sorry' });
    expect(appealed.decisions[0]).toMatchObject({ action: 'REMOVE', by: moderator.id });
    await moderator.decide(post, 'RESTORE');
    await app.drain();
    expect(await reporter.entries(ofSpace(space, 'feed'))).toEqual(['rude']);
  }
  expect(await inboxOf(author)).toEqual(Array(4).fill('MODERATED by : rude'));
  expect(await inboxOf(reporter)).toEqual(['REPORT_DECIDED by : rude']);
  expect(await differencesIn(app)).toEqual([]);
});

test('a moderator cannot undo staff, and sees nothing of what staff have removed', async () => {
  const { space, moderator, author, post } = await reportedInClub();
  const tries = (...actions) =>
    actions.reduce(
      async (outcomes, action) => [...(await outcomes), await outcomeOf(moderator.decide(post, action))],
      [],
    );
  await app.staff.decide(post, 'LIMIT', { labels: ['rude'] });
  expect(await tries('RESTORE', 'LIMIT', 'REMOVE', 'RESTORE', 'RESTORE')).toEqual([
    'FORBIDDEN',
    'FORBIDDEN',
    'ok',
    'ok',
    'ok',
  ]);
  await moderator.decide(post, 'LABEL', { labels: ['off-topic'] });
  expect(await moderationOf(moderator, post)).toMatchObject({
    state: 'LIMITED',
    labels: ['rude', 'off-topic'],
    canAppeal: false,
  });

  await author.appeal(post, 'For staff');
  await moderator.decide(post, 'LABEL', { labels: [] });
  expect(await caseOf(app.staff, post)).toMatchObject({ isOpen: true, appeal: 'For staff' });

  await app.staff.decide(post, 'REMOVE');
  expect(await tries('RESTORE', 'LIMIT', 'REMOVE', 'DISMISS')).toEqual(Array(4).fill('FORBIDDEN'));
  const [closed] = await queueOf(moderator, space, false);
  expect(closed).toMatchObject({ target: null, content: null, latestReports: [{ content: null }] });
  expect(closed.decisions[0].by).toBe('staff');
  expect(JSON.stringify(closed)).not.toContain('For staff');

  await app.staff.decide(post, 'RESTORE');
  expect(await tries('REMOVE', 'LIMIT')).toEqual(['FORBIDDEN', 'FORBIDDEN']);
  expect(await outcomeOf(moderator.takeOut(space, post))).toBe('FORBIDDEN');
  await author.updatePost(post, { text: 'rude again' });
  expect(await tries('REMOVE')).toEqual(['ok']);
});

test('a moderator cannot get at the copy of a post that staff have deleted', async () => {
  const { space, moderator, post } = await reportedInClub();
  await app.staff.deletePost(post);
  await moderator.decide(post, 'REMOVE');
  expect(await queueOf(moderator, space, false)).toMatchObject([{ latestReports: [{ content: null }] }]);
});

test("a moderator's labels replace all those of moderators, and none of staff's", async () => {
  const { moderator, post } = await reportedInClub();
  await app.staff.decide(post, 'LABEL', { labels: ['staff'] });
  await moderator.decide(post, 'LIMIT', { labels: ['first'] });
  await moderator.decide(post, 'LABEL', { labels: ['second'] });
  expect(await moderationOf(moderator, post)).toMatchObject({
    state: 'LIMITED',
    labels: ['staff', 'second'],
  });
});

test('no decision puts back a post that its author has taken out', async () => {
  const { space, moderator, author, reporter, post } = await reportedInClub();
  await moderator.decide(post, 'REMOVE');
  await author.takeOut(space, post);
  for (const client of [moderator, app.staff])
    expect(await outcomeOf(client.decide(post, 'RESTORE'))).toBe('NOT_FOUND');
  expect(await reporter.viewPost(post)).toBeNull();
  expect(await moderationOf(author, post)).toMatchObject({ state: 'REMOVED', canAppeal: false });
});

test('a post that is not for the space alone can only be taken out, and its case stays open for staff', async () => {
  const [space, moderator, author, reporter] = await spaceWith(app, PAGE, 'author', 'reporter');
  const post = await author.postIn(space, 'for all');
  await reporter.report(post);
  await reporter.report(await author.reply(post, 'a reply'));
  expect(await idsIn(queueOf(moderator, space))).toEqual([post.id]);
  for (const action of ['REMOVE', 'DISMISS'])
    await expect(moderator.decide(post, action)).rejects.toThrow('removeFromSpace');
  await moderator.takeOut(space, post);
  expect(await queueOf(moderator, space)).toEqual([]);
  expect(await caseOf(app.staff, post)).toMatchObject({ isOpen: true, decisions: [] });
  expect(await reporter.viewPost(post)).toEqual({ text: 'for all' });
});

test("a moderator sees only what the post's audience has included them in", async () => {
  const [space, moderator, author, follower] = await spaceWith(app, PAGE, 'author', 'follower');
  await follower.follow(author);
  const post = await author.postIn(space, 'for followers', { audience: 'FOLLOWERS' });
  await follower.report(post);
  expect(await queueOf(moderator, space)).toEqual([]);
  expect(await outcomeOf(moderator.decide(post, 'DISMISS'))).toBe('NOT_FOUND');
  await author.updatePost(post, { text: 'for all', audience: 'PUBLIC' });
  expect(await queueOf(moderator, space)).toMatchObject([
    { content: { text: 'for all' }, latestReports: [{ content: null }] },
  ]);
  await moderator.follow(author);
  expect(await queueOf(moderator, space)).toMatchObject([
    { latestReports: [{ content: { text: 'for followers' } }] },
  ]);
});

test("a reply's case stays with the moderators when the root's author blocks its author, or deletes the root", async () => {
  const [space, owner, victim, abuser] = await spaceWith(app, SECRET, 'victim', 'abuser');
  const root = await victim.postIn(space, 'hello');
  const reply = await abuser.reply(root, 'rude');
  await victim.report(reply);
  for (const act of [() => victim.act('block', abuser), () => victim.deletePost(root)]) {
    await act();
    expect(await queueOf(owner, space)).toMatchObject([{ targetId: reply.id, content: { text: 'rude' } }]);
  }
  await owner.decide(reply, 'REMOVE');
  expect(await queueOf(owner, space)).toEqual([]);
});

test('what staff have removed stays hidden from a moderator when another decision ends', async () => {
  const { space, moderator, post } = await reportedInClub();
  await app.staff.decide(post, 'LABEL', { labels: ['rude'], until: inAnHour() });
  await app.staff.decide(post, 'REMOVE');
  await endNow(app, post, 'LABEL');
  expect(await queueOf(moderator, space, false)).toMatchObject([
    { content: null, latestReports: [{ content: null }] },
  ]);
});

test.each(['RESTORE', 'LIMIT'])(
  "no steps of a moderator remove a post that staff's %s has let back",
  async (action) => {
    const { moderator, post } = await reportedInClub();
    await moderator.decide(post, 'REMOVE');
    await app.staff.decide(post, action);
    await moderator.decide(post, 'LABEL', { labels: ['rude'] });
    await outcomeOf(moderator.decide(post, 'RESTORE'));
    expect(await outcomeOf(moderator.decide(post, 'REMOVE'))).toBe('FORBIDDEN');
  },
);

test('taking out a post that its author has deleted closes its case in the space', async () => {
  const [space, moderator, author, reporter] = await spaceWith(app, PAGE, 'author', 'reporter');
  const post = await author.postIn(space, 'for all');
  await reporter.report(post);
  await author.deletePost(post);
  expect(await idsIn(queueOf(moderator, space))).toEqual([post.id]);
  await moderator.takeOut(space, post);
  expect(await queueOf(moderator, space)).toEqual([]);
});
