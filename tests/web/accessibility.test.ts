import { beforeAll, expect, test } from 'vitest';
import { accessFaults, button, link } from '../support/browser.ts';
import { expectPosts, goTo, postWith, useSite } from './site.ts';

const { app, open } = useSite();

let me, friend, post, list;

/** Something for every screen to show, with a name and a word that are too long for a phone. */
beforeAll(async () => {
  me = await app.signUp('me', { bio: 'See https://example.test' });
  friend = await app.signUp('friend', { displayName: 'W'.repeat(64) });
  const [asker, blocked] = await app.signUpAll('asker', 'blocked');
  await Promise.all([me.follow(friend), friend.follow(me), me.act('block', blocked), me.muteWord('spoiler')]);
  post = await me.post(`Hello @${friend.handle} #tag ${'long'.repeat(40)}`, { audience: 'FOLLOWERS' });
  await friend.reply(post, 'An answer');
  await friend.mark('react', post);
  const quote = await friend.post('A quote #tag', { quoteId: post.id });
  await Promise.all([me.mark('repost', quote), me.mark('react', quote), me.update({ isPrivate: true })]);
  await asker.follow(me);
  list = await me.makeList('Friends', friend);
  await app.drain();
});

test('axe finds no fault in any kind of screen', async () => {
  const page = await open(me);
  const screens = {
    '/': 'A quote',
    '/search?q=friend': `@${friend.handle}`,
    '/inbox': 'replied to you',
    '/inbox/requests': 'Decline',
    '/lists': 'Friends',
    [`/lists/${list.id}/members`]: 'Remove',
    [`/people/${friend.handle}`]: 'A quote',
    '/settings': 'Private account',
    '/settings/blocked': 'Unblock',
    '/settings/words': 'spoiler',
    [`/posts/${post.id}`]: 'An answer',
  };
  for (const [path, text] of Object.entries(screens)) {
    await goTo(page, path);
    await page.getByRole('main').getByText(text).first().waitFor();
    expect([path, await accessFaults(page)]).toEqual([path, []]);
  }
  await button(page, 'Edit').click();
  await page.getByRole('dialog').waitFor();
  expect(await accessFaults(page)).toEqual([]);
});

test('the keyboard alone posts, likes, deletes and moves between screens, and the focus is never lost', async () => {
  const typist = await app.signUp('typist');
  await typist.post('Earlier');
  const page = await open(typist);
  const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
  async function tabTo(locator, key = 'Tab') {
    for (let presses = 0; presses < 30 && !(await hasFocus(locator)); presses++)
      await page.keyboard.press(key);
    expect(await hasFocus(locator)).toBe(true);
  }
  await tabTo(button(page, 'Skip to the content'));
  await page.keyboard.press('Enter');
  expect(await hasFocus(page.getByRole('heading', { name: 'Home' }))).toBe(true);
  await tabTo(page.getByLabel('New post'));
  await page.keyboard.type('Typed');
  await page.keyboard.press('Control+Enter');
  await expectPosts(page, ['Typed', 'Earlier']);

  const typed = postWith(page, 'Typed');
  await tabTo(button(typed, 'Like'));
  await page.keyboard.press('Space');
  expect(await hasFocus(button(typed, 'Like 1'))).toBe(true);
  await tabTo(button(typed, 'Delete'));
  await page.keyboard.press('Enter');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await hasFocus(button(typed, 'Delete'))).toBe(true);
  await page.keyboard.press('Enter');
  await tabTo(button(page.getByRole('dialog'), 'Delete'));
  await page.keyboard.press('Enter');
  await expectPosts(page, ['Earlier']);
  await expect
    .poll(() => hasFocus(page.getByRole('list', { name: 'Feed' }).getByRole('listitem')))
    .toBe(true);

  await tabTo(link(page, 'Settings'), 'Shift+Tab');
  await page.keyboard.press('Enter');
  await expect.poll(() => hasFocus(page.getByRole('heading', { name: 'Settings' }))).toBe(true);
  await expect.poll(() => page.title()).toBe('Settings · Fanline');
});
