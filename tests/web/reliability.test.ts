import { expect, test } from 'vitest';
import { readerFollowing } from '../support/cast.ts';
import { button, link } from '../support/browser.ts';
import { expectPosts, intercept, main, postTexts, postWith, useSite } from './site.ts';

const { app, open, whileDown, listening } = useSite();

const scrollToEnd = (page) => page.locator('article').last().scrollIntoViewIfNeeded();
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

/** The server gets each post, and the page gets no answer. */
const loseAnswers = (page) =>
  intercept(page, 'createPost', async (route) => {
    await route.fetch();
    await route.abort();
  });

test('a refresh while a later page is loading leaves no gap and no repeat', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const older = await author.postMany('older', 45);
  await app.drain();
  const page = await open(reader);
  await expectPosts(page, older.slice(0, 20));
  await listening(2);

  let held;
  const stopHolding = await intercept(page, 'Feed', (route, { after }) =>
    after && !held ? (held = route) : route.fallback(),
  );
  await scrollToEnd(page);
  await expect.poll(() => held).toBeDefined();
  const newer = await author.postMany('newer', 25);
  await button(page, '25 new posts').click();
  await expectPosts(page, newer.slice(0, 20));
  await held.fulfill({ response: await held.fetch() });
  await stopHolding();

  const all = [...newer, ...older];
  for (const shown of [40, 60, 70]) {
    await scrollToEnd(page);
    await expectPosts(page, all.slice(0, shown));
  }
  expect(await page.locator('.new-posts button').count()).toBe(0);
});

test('a post whose answer is lost is one post, after a touch of the text, a reload and another send', async () => {
  const author = await app.signUp('author');
  const page = await open(author);
  const stopLosing = await loseAnswers(page);
  await page.getByLabel('New post').fill('Hello');
  await button(page, 'Post').click();
  await page.getByRole('alert').getByText('The server did not answer').waitFor();
  expect(await author.wholeFeed()).toEqual(['Hello']);
  await stopLosing();

  await page.getByLabel('New post').pressSequentially(' all');
  await page.getByLabel('Audience').selectOption('Followers');
  await page.reload();
  await button(page, 'Post').click();
  await expect.poll(() => page.getByLabel('New post').inputValue()).toBe('');
  await expectPosts(page, ['Hello all']);
  await postWith(page, 'Hello all').getByText('Followers').waitFor();
  expect(await author.wholeFeed()).toEqual(['Hello all']);
});

test('a draft that is typed over after a lost answer becomes a post of its own', async () => {
  const author = await app.signUp('author');
  const page = await open(author);
  const stopLosing = await loseAnswers(page);
  await page.getByLabel('New post').fill('First');
  await button(page, 'Post').click();
  await page.getByRole('alert').waitFor();
  await stopLosing();
  await page.getByLabel('New post').press('ControlOrMeta+a');
  await page.keyboard.type('Second');
  await button(page, 'Post').click();
  await expectPosts(page, ['Second', 'First']);
});

test('a second click on Accept, quick or slow, accepts nobody else', async () => {
  const owner = await app.signUp('owner', { isPrivate: true });
  const askers = await app.signUpAll('asker', 'asker', 'asker');
  for (const asker of askers) await asker.follow(owner);
  await app.drain();
  const [declined, waiting, meant] = askers;
  const page = await open(owner, '/inbox/requests');
  const accept = button(page, `Accept @${meant.handle}`);
  const { x, y } = await accept.boundingBox();
  await accept.dblclick();
  await expect
    .poll(async () => (await owner.view(meant, 'relationship { followedBy }')).relationship.followedBy)
    .toBe(true);
  await page.mouse.click(x + 20, y + 10);
  expect(await topOf(button(page, `Accepted @${meant.handle}`))).toBe(Math.round(y));

  await button(page, `Decline @${declined.handle}`).click();
  await button(page, `Declined @${declined.handle}`).waitFor();
  await expect.poll(() => owner.people('followRequests LIST()')).toEqual([waiting.handle]);
  await app.drain();
  expect(await owner.list(owner, 'followers')).toEqual([meant.handle]);
});

test('Back from a profile keeps the draft, the pages and the place, also when posts above it have gone', async () => {
  const [reader, author, noisy] = await readerFollowing(app, 'author', 'noisy');
  const posts = await author.postMany('post', 36);
  await noisy.postMany('noise', 3);
  await app.drain();
  const page = await open(reader);
  await page.getByLabel('New post').fill('Half a thought');
  await scrollToEnd(page);
  const read = postWith(page, /^post 9$/);
  await read.scrollIntoViewIfNeeded();
  const top = await topOf(read);

  await read.getByRole('link', { name: `@${author.handle}` }).click();
  await page.getByRole('heading', { name: `@${author.handle}` }).waitFor();
  expect(await page.evaluate(() => scrollY)).toBe(0);
  await page.goBack();
  await read.waitFor();
  expect(await topOf(read)).toBe(top);
  expect(await page.locator(':focus').textContent()).toContain('post 9');
  expect(await page.getByLabel('New post').inputValue()).toBe('Half a thought');
  expect(await postTexts(page)).toHaveLength(39);

  await page.evaluate((path) => (location.hash = path), `/people/${noisy.handle}`);
  await button(main(page), `Mute @${noisy.handle}`).click();
  await page.goBack();
  await expectPosts(page, posts);
  await expect.poll(async () => Math.abs((await topOf(read)) - top)).toBeLessThan(2);
});

test('an outage is told of, and afterwards the app catches up by itself', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  await author.post('before');
  await app.drain();
  const [home, other, inbox] = await Promise.all([open(reader), open(reader), open(reader, '/lists')]);
  for (const page of [home, other]) await expectPosts(page, ['before']);
  await listening(5);
  const banner = home.getByRole('status').getByText('The server cannot be reached');

  await whileDown(async () => {
    await banner.waitFor();
    const like = postWith(home, 'before').getByRole('button', { name: 'Like' });
    await like.click();
    await link(inbox, 'Inbox').click();
    await home.getByText('The server did not answer').waitFor();
    expect(await like.getAttribute('aria-pressed')).toBe('false');
    await button(home, 'Refresh').click();
    await button(inbox, 'Try again').waitFor();
    expect(await topOf(button(home, 'Try again'))).toBeLessThan(await topOf(postWith(home, 'before')));
    await author.post(`meanwhile @${reader.handle}`);
    await app.drain();
  });

  await banner.waitFor({ state: 'detached' });
  await link(home, 'Inbox, 1 unread').waitFor();
  await inbox.getByText('mentioned you').waitFor();
  await expectPosts(home, [`meanwhile @${reader.handle}`, 'before']);
  await button(other, '1 new post').waitFor();
  await listening(5);
  await author.post('after');
  await button(home, '1 new post').click();
  await expectPosts(home, ['after', `meanwhile @${reader.handle}`, 'before']);
});
