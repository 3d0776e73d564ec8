import { expect, test } from 'vitest';
import { button, link } from '../support/browser.ts';
import { expectPosts, goTo, main, useSite } from './site.ts';

const { app, open } = useSite();

test('text stays text, and only mentions, tags and http or https addresses are links', async () => {
  const markup =
    '<img src=x onerror="document.title=1"><b>bold</b> &amp; javascript:alert(1) data:text/html,x';
  const author = await app.signUp('author', { displayName: '<i>Name</i>', bio: `${markup} http://bio.test` });
  const reader = await app.signUp('reader');
  const tricky = 'https://example.test/Heron_(bird), https://bank.test@other.test \u202ehttps://turned.test';
  const text = `😀 ${markup} @${reader.handle} @nobody_at_all #Straße (https://example.test/a?b=1#c). ${tricky}`;
  await app
    .backendFor(author)
    .post(text, { mediaIds: ['javascript:alert(1)', 'https://media.test/picture.png'] });
  await app.drain();
  const page = await open(reader, `/people/${author.handle}`);
  await expectPosts(page, [text]);
  const addresses = await page
    .locator(':is(.written, .chips) a')
    .evaluateAll((all) => all.map((it) => it.getAttribute('href')));
  expect(addresses).toEqual([
    'http://bio.test',
    `#/people/${reader.handle}`,
    '#/tags/strasse',
    'https://example.test/a?b=1#c',
    'https://example.test/Heron_(bird)',
    'https://turned.test',
    'https://media.test/picture.png',
  ]);
  const [first, second] = await link(page, 'https://turned.test').evaluate(({ firstChild }) =>
    [0, 1].map((index) => {
      const range = new Range();
      range.setStart(firstChild, index);
      range.setEnd(firstChild, index + 1);
      return range.getBoundingClientRect().x;
    }),
  );
  expect(first).toBeLessThan(second);
  expect(await page.locator('img, b, i').count()).toBe(0);

  await link(page, '#Straße').click();
  await page.getByRole('list', { name: 'Tagged posts' }).waitFor();
  await link(main(page), `@${reader.handle}`).click();
  await link(page, 'Edit profile').waitFor();
  await goTo(page, '/inbox');
  await page.getByText(`<i>Name</i> mentioned you`).waitFor();
  expect(await page.locator('img, b, i').count()).toBe(0);
});

test('many lines are folded, a long name leaves the handle in sight, and an emoji is a whole initial', async () => {
  const author = await app.signUp('author', { displayName: `🇳🇿 K${'W'.repeat(55)}` });
  await author.post(`top${'\n'.repeat(1500)}#bottom`);
  const page = await open(author);
  await expectPosts(page, ['top']);
  expect(await page.locator('article .avatar').getAttribute('data-initials')).toBe('🇳🇿K');
  const [handle, time] = await Promise.all(
    ['.author .quiet', '.when'].map((it) => page.locator(it).boundingBox()),
  );
  expect(handle.x + handle.width).toBeLessThan(time.x);
  await button(page, 'Show all').click();
  await link(page, '#bottom').waitFor();
});

test("a post for a space shows that space's name as text", async () => {
  const author = await app.signUp('author');
  await author.postIn(await author.makeSpace('<b>Club</b>'), 'for the club');
  const page = await open(author, '/');
  await expectPosts(page, ['for the club']);
  expect(await page.locator('.chips').innerText()).toContain('<b>Club</b>');
});
