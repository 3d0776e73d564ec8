// The console's queue of cases. The page's clock stands still, so that only a test lets time pass.
import { afterAll, beforeEach, expect, test } from 'vitest';
import { accessFaults, button, expectText, link } from '../support/browser.ts';
import { caseOf, casesOf, Check, moderationOf } from '../support/moderation.ts';
import { focused, signIn, useConsole } from './console-page.ts';

const check = await new Check().start();
afterAll(() => check.stop());
const { app, open, staffToken } = useConsole(check.settings);
beforeEach(() => app.sql('DELETE FROM cases').then(() => {}));

const [LOOK_MS, WAIT_MS, DAY_MS] = [400, 5000, 86_400_000];

/** Reported posts with the texts "case 1" and so on, in the queue's order. */
async function reportedPosts(count) {
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  const posts = [];
  for (let number = 1; number <= count; number++) {
    posts.push(await author.post(`case ${number}`));
    await reporter.report(posts.at(-1));
  }
  return { author, reporter, posts };
}

async function openQueue() {
  const page = await open('cases', undefined, { signedOut: true });
  await page.clock.pauseAt(Date.now() + 600_000);
  await signIn(page, await staffToken());
  const shown = page.getByRole('article');
  /** Each is a key's name, such as Enter, or letters to type. */
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard[/^[A-Z]/.test(key) ? 'press' : 'type'](key);
  };
  const pass = async (ms) => {
    await expect.poll(() => page.unanswered.size).toBe(0);
    await page.clock.runFor(ms);
  };
  /** Waits for the case with this text, and for as long as it takes to count as seen. */
  const look = async (text) => {
    await expectText(shown).toMatch(text);
    await pass(LOOK_MS);
  };
  const sendAll = async () => {
    await pass(WAIT_MS);
    await expect.poll(() => page.getByText('Sending:').count()).toBe(0);
  };
  return { page, shown, status: page.getByRole('status'), press, look, sendAll };
}

const actionsOn = async (target) =>
  (await caseOf(app.staff, target))?.decisions.map(({ action, reason }) =>
    `${action} ${reason ?? ''}`.trim(),
  );

test('a case shows what was reported beside what is there now, all as text', async () => {
  const [owner, author, ...reporters] = await app.signUpAll('owner', 'author', 'one', 'two', 'three');
  const markup = '<img src="x"><b>bold</b>';
  const space = await owner.makeSpace(markup, { reading: 'EVERYONE', posting: 'EVERYONE' });
  const reply = await author.reply(await owner.postIn(space, 'the parent'), `you are ${markup} today`, {
    mediaIds: ['https://example.com/a.png'],
  });
  for (const [at, reason] of ['spam', 'hate', 'hate'].entries())
    await reporters[at].report(reply, reason, markup);
  await author.updatePost(reply, { text: 'you are lovely today', mediaIds: [] });
  const deleted = await author.post('gone soon');
  await reporters[0].report(deleted);
  await author.deletePost(deleted);
  await app.staff.decide(space, 'REMOVE', { message: 'No adverts' });
  await owner.appeal(space, 'It is a club');

  const { page, shown, press, look } = await openQueue();
  await look(/hate × 2spam × 1.*In<img.*Answers a post by @owner.*the parent/);
  await expectText(focused(page)).toBe(`Reply by @${author.handle}`);
  expect(await shown.locator('del, ins').allTextContents()).toEqual([markup, 'lovely']);
  await expectText(shown).toContain('Media Changedhttps://example.com/a.pngNow, changed');
  expect(await page.locator('main :is(img, b)').count()).toBe(0);
  expect(await page.getByRole('radio', { name: 'hate' }).isChecked()).toBe(true);
  await page.clock.resume();
  expect(await accessFaults(page)).toEqual([]);

  await press('j');
  await expectText(shown).toMatch(`Deleted post by @${author.handle}`);
  await expectText(shown).toContain('As reportedText gone soonNow, deleted');
  await press('j');
  await expectText(shown).toMatch(
    /An appeal waits for an answerIt is a club.*Removed for spam by service.*No adverts/,
  );
});

test('keys make each decision, and the next case has the focus at once', async () => {
  const { author, reporter, posts } = await reportedPosts(4);
  const [other, owner] = await app.signUpAll('other', 'owner');
  const space = await owner.makeSpace('A club', { reading: 'EVERYONE' });
  await reporter.report(other, 'impersonation');
  await reporter.report(space, 'illegal');
  const held = await owner.post('HOLD this');

  const { page, status, press, look, sendAll } = await openQueue();
  await look('case 1');
  await press('d');
  await look('case 2');
  await press('b', 'adult, gore', 'Enter');
  await look('case 3');
  await press('3', 'e', 'l');
  await look('case 4');
  await press('m', 'dr js', 'Enter', 'a', 'a', 'e', 'e', 'r');
  await expectText(focused(page)).toBe(`Account @${other.handle}`);
  await look('impersonation');
  await press('s');
  await look('A club');
  await press('r');
  await look('The check has held this post');
  await press('d');
  await expectText(status).toBe('D does nothing here.');
  await press('b', 'x', 'Enter', 'r');
  await expectText(status).toBe('Choose a reason first.');
  await press('p');
  await expectText(focused(page)).toBe('No more cases');
  await sendAll();

  expect(await casesOf(app.staff)).toEqual([]);
  const standings = await Promise.all(
    [...posts, author, other, space, held].map((it) => moderationOf(app.staff, it)),
  );
  const daysTo = (until) => until && Math.round((new Date(until) - Date.now()) / DAY_MS);
  expect(
    standings.map((it) => [it.state, it.reason, it.labels.join(), it.message, daysTo(it.until)]),
  ).toEqual([
    ['CLEAR', null, '', null, null],
    ['CLEAR', 'spam', 'adult,gore', null, null],
    ['LIMITED', 'hate', '', null, 1],
    ['REMOVED', 'spam', '', 'dr js', null],
    ['SUSPENDED', 'spam', '', 'dr js', 7],
    ['SUSPENDED', 'impersonation', '', null, null],
    ['REMOVED', 'illegal', '', null, null],
    ['CLEAR', null, 'x', null, null],
  ]);

  await link(page, 'Closed').click();
  await look('HOLD this');
  await press('j');
  await look('A club');
  await press('p');
  await sendAll();
  expect(await actionsOn(space)).toEqual(['RESTORE', 'REMOVE illegal']);
});

test('no key decides a case that has not been seen, and a slip that is taken back leaves no trace', async () => {
  const { posts } = await reportedPosts(3);
  const { page, shown, status, press, look, sendAll } = await openQueue();
  await look('case 1');
  await page.keyboard.down('d');
  await look('case 2');
  await page.keyboard.down('d');
  await page.keyboard.up('d');
  await press('Alt+r', 'm', 'oops', 'Escape', 'r');
  // A sentence outside its field, which takes longer than a look.
  for (const key of 'drrd') {
    await page.clock.runFor(LOOK_MS / 2);
    await press(key);
  }
  await expectText(status).toMatch(/^Too soon/);
  await press('z');
  await expectText(shown).toMatch('case 2');
  expect(await page.getByLabel('Message').inputValue()).toBe('oops');
  await sendAll();
  expect(await Promise.all(posts.map(actionsOn))).toEqual([['DISMISS'], [], []]);
});

test('nothing is written over what has happened meanwhile, and each such decision is told', async () => {
  const { author, reporter, posts } = await reportedPosts(6);
  const { page, shown, press, look, sendAll } = await openQueue();
  for (const [at, keys] of ['d', 'd', 'd', 'ar', 'd'].entries()) {
    await look(`case ${at + 1}`);
    if (at === 4) await app.staff.decide(posts[5], 'LIMIT');
    await press(keys);
  }
  await look('case 6');
  await expectText(shown).toContain('This case has been closed meanwhile');
  await look('case 6');
  await press('r');

  const latecomer = await app.signUp();
  await app.staff.decide(posts[0], 'REMOVE');
  await author.updatePost(posts[1], { text: 'worse' });
  await latecomer.report(posts[2], 'violence');
  await reporter.report(author, 'hate');
  await latecomer.report(posts[4]);
  await sendAll();
  const notices = await page.getByRole('complementary').getByRole('alert').allTextContents();
  expect(notices.map((text) => text.split(' failed. ')[1])).toEqual([
    'Another decision was made meanwhile.',
    'The case has changed since you saw it.',
    'The case has changed since you saw it.',
    'The post is decided, but its author is not. Their own case has changed meanwhile.',
  ]);
  expect(await Promise.all([...posts, author].map(actionsOn))).toEqual([
    ['REMOVE spam'],
    [],
    [],
    ['REMOVE spam'],
    ['DISMISS'],
    ['LIMIT spam'],
    [],
  ]);
});

test('leaving sends what waits, and a refusal is told even after signing out, with nothing typed lost', async () => {
  const { posts } = await reportedPosts(2);
  const { page, press, look } = await openQueue();
  await look('case 1');
  await press('b', 'bad!', 'Enter');
  await look('case 2');
  await press('r');
  await button(page, 'Sign out').click();
  await expectText(page.getByRole('alert')).toMatch(/“Label for spam” failed\. labels must each be/);
  await expect.poll(() => actionsOn(posts[1])).toEqual(['REMOVE spam']);

  await signIn(page, await staffToken());
  await look('case 1');
  expect(await page.getByLabel('Labels').inputValue()).toBe('bad!');
  await button(page, 'Close').click();
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('pages load as one goes, a lost one is told, and Back from a link returns to the same case', async () => {
  const { author } = await reportedPosts(22);
  const { page, shown, press, look } = await openQueue();
  await look('1 of 20+');
  await page.route('**/graphql', (route) => route.abort());
  await press('j'.repeat(20));
  await expectText(page.getByRole('alert')).toBe('The server did not answer.');
  await page.unroute('**/graphql');
  await button(page, 'Try again').click();
  await expectText(shown).toMatch('case 21');
  await link(shown, `@${author.handle}`).click();
  await page.getByRole('region', { name: 'Profile' }).waitFor();
  await page.goBack();
  await look('case 21');
  await press('j', 'j');
  await expectText(shown).toContain('You have left 2 cases undecided.');
  await button(page, 'Refresh').click();
  await expectText(shown).toMatch(/1 of 20\+.*case 1Latest/);
});
