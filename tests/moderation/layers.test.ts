// What several decisions about one target, and the check, add up to.
import { expect, test } from 'vitest';
import { eventsOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { caseOf, casesOf, endNow, inAnHour, moderationOf, useCheck } from '../support/moderation.ts';
import { outcomeOf, SECRET, spaceWith } from '../support/spaces.ts';

const app = useApp(await useCheck());

async function postInClub(text = 'rude') {
  const [space, owner, mod, author, reporter] = await spaceWith(app, SECRET, 'mod', 'author', 'reporter');
  await owner.setMembership(space, mod, { role: 'MODERATOR' });
  return { space, mod, author, reporter, post: await author.postIn(space, text) };
}

const labelsOf = async (post) => (await moderationOf(app.staff, post)).labels;

async function toldTo(client) {
  await app.drain();
  const edges = await client.edges('inbox LIST(types: [MODERATED])', 'node { decision { action } }');
  return edges.map(({ node }) => node.decision.action);
}

test.each([
  ['LIMIT', {}],
  ['LABEL', { until: inAnHour() }],
])('a moderator cannot take off a label that staff have given too, by %s', async (action, more) => {
  const { mod, post } = await postInClub();
  await mod.decide(post, 'LABEL', { labels: ['graphic'] });
  await app.staff.decide(post, action, { labels: ['graphic'], ...more });
  await mod.decide(post, 'LABEL', { labels: [] });
  expect(await labelsOf(post)).toEqual(['graphic']);
});

test('a label of both the check and staff stays until both have let go', async () => {
  const { author, post } = await postInClub('LABEL me');
  const edit = (text) => author.updatePost(post, { text }).then(() => labelsOf(post));
  const decide = (action, labels) => app.staff.decide(post, action, { labels }).then(() => labelsOf(post));
  await decide('LABEL', ['checked', 'rude']);
  expect(await decide('RESTORE')).toEqual(['checked']);
  await decide('LABEL', ['checked']);
  expect(await edit('harmless')).toEqual(['checked']);
  expect(await decide('RESTORE')).toEqual([]);
  await decide('LABEL', ['checked']);
  await edit('LABEL me again');
  expect(await decide('RESTORE')).toEqual(['checked']);
});

test.each([
  ['LABEL', 'LABEL', ['disputed']],
  ['REMOVE', 'LIMIT', undefined],
])('the labels of a lasting %s outlive a later %s that has an end', async (first, second, labels) => {
  const { post } = await postInClub();
  await app.staff.decide(post, first, { labels: ['graphic'] });
  await app.staff.decide(post, second, { labels, until: inAnHour() });
  await endNow(app, post, second);
  expect(await moderationOf(app.staff, post)).toMatchObject({ state: 'CLEAR', labels: ['graphic'] });
  await app.staff.decide(post, 'RESTORE');
  expect(await labelsOf(post)).toEqual([]);
});

test('a limit that ends under a removal takes its labels along, and the author is told of no restoring', async () => {
  const { author, post } = await postInClub();
  await app.staff.decide(post, 'LIMIT', { labels: ['rude'], until: inAnHour() });
  await app.staff.decide(post, 'REMOVE');
  await endNow(app, post, 'LIMIT');
  expect(await moderationOf(author, post)).toMatchObject({ state: 'REMOVED', labels: [] });
  expect(await toldTo(author)).toEqual(['REMOVE', 'LIMIT']);
});

test('a held post is held again, and waits for staff, when its removal ends', async () => {
  const { author, reporter, post } = await postInClub('HOLD');
  await app.staff.decide(post, 'REMOVE', { until: inAnHour() });
  expect(await eventsOf(app, () => endNow(app, post, 'REMOVE'))).toMatchObject([
    { type: 'post.updated', detail: 'HELD' },
  ]);
  expect(await reporter.viewPost(post)).toBeNull();
  expect([(await moderationOf(author, post)).state, (await caseOf(app.staff, post)).isOpen]).toEqual([
    'HELD',
    true,
  ]);
  expect(await toldTo(author)).toEqual(['REMOVE']);
});

test.each(['LIMIT', 'LABEL'])(
  'an edit that the check would hold is refused while a %s stands',
  async (action) => {
    const { author, post } = await postInClub();
    await app.staff.decide(post, action, { labels: action === 'LABEL' ? ['rude'] : null });
    expect(await outcomeOf(author.updatePost(post, { text: 'HOLD' }))).toBe('FORBIDDEN');
    expect(await author.viewPost(post)).toMatchObject({ text: 'rude' });
  },
);

test('a moderator may remove a post that staff have only made less visible', async () => {
  const { mod, post } = await postInClub();
  await mod.decide(post, 'REMOVE');
  await mod.decide(post, 'RESTORE');
  await app.staff.decide(post, 'LIMIT');
  expect(await outcomeOf(mod.decide(post, 'REMOVE'))).toBe('ok');
});

test('a moderator may not remove what staff have restored, though no decision had removed it', async () => {
  const { mod, post } = await postInClub();
  await app.sql('UPDATE posts SET moderation = 1 WHERE id = $1', post.id.slice(1).split('_')[0]);
  await app.staff.decide(post, 'RESTORE');
  expect(await outcomeOf(mod.decide(post, 'REMOVE'))).toBe('FORBIDDEN');
});

test('moderators keep the reported copy of a post that staff have restored and its author has deleted', async () => {
  const { space, mod, author, reporter, post } = await postInClub();
  await app.staff.decide(post, 'REMOVE');
  await app.staff.decide(post, 'RESTORE');
  await reporter.report(post);
  await author.deletePost(post);
  expect(await casesOf(mod, `spaceId: "${space.id}"`)).toMatchObject([
    { latestReports: [{ content: { text: 'rude' } }] },
  ]);
});

test("a moderator's answer to an appeal leaves the appeal against staff's label to be made", async () => {
  const { mod, author, post } = await postInClub();
  await app.staff.decide(post, 'LABEL', { labels: ['spam'] });
  await mod.decide(post, 'LABEL', { labels: ['offtopic'] });
  await author.appeal(post, 'It is on topic');
  await author.appeal(post, 'It is on topic');
  await mod.decide(post, 'DISMISS');
  await author.appeal(post, 'It is no spam');
  await mod.decide(post, 'DISMISS');
  expect(await caseOf(app.staff, post)).toMatchObject({ isOpen: true, appeal: 'It is no spam' });
  expect(await outcomeOf(author.appeal(post, 'A third'))).toBe('FORBIDDEN');
});
