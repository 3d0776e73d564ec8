// The console's screens for support staff: accounts, posts and what can be done to them.
import { expect, onTestFinished, test } from 'vitest';
import { eventsOf } from '../support/activity.ts';
import { startAdded } from '../support/added.ts';
import { accessFaults, button, expectText, link, PHONE } from '../support/browser.ts';
import { focused, heading, rows, useConsole } from './console-page.ts';

const { app, open } = useConsole();

test('an account is found with its ties and posts, and what it wrote stays text', async () => {
  const markup = '<img src="x" onerror="document.title = 1"><b>bold</b> &amp;';
  const owner = await app.signUp('owner', {
    displayName: '<i>Quiet</i> Heron',
    bio: markup,
    avatarId: 'javascript:alert(1)',
    data: { note: markup },
  });
  const [follower, followed, asker, blocked] = await app.signUpAll(
    'follower',
    'followed',
    'asker',
    'blocked',
  );
  await Promise.all([follower.follow(owner), owner.follow(followed), owner.act('block', blocked)]);
  await owner.update({ isPrivate: true });
  await asker.follow(owner);
  const text = `${markup} javascript:alert(1) data:text/html,x (https://example.com/a?b=1). ${'w'.repeat(300)}`;
  await owner.post(text, { audience: 'ONLY_ME', mediaIds: ['https://example.com/a.png'] });
  await app.drain();

  const page = await open('accounts');
  const search = async (words) => {
    await page.getByLabel('Handle, name, id or subject').fill(words);
    await page.keyboard.press('Enter');
  };
  await search(owner.id);
  await expectText(rows(page, 'Exact matches')).toMatch(/Private.*by id$/);
  await search(owner.subject);
  await expectText(rows(page, 'Exact matches')).toMatch(/by handle and subject$/);
  await search('heron');
  await page.getByText('No account has this id').waitFor();
  await expectText(rows(page, 'Similar names')).toContain('<i>Quiet</i> Heron');
  expect(await accessFaults(page)).toEqual([]);

  await link(page, `@${owner.handle}`).click();
  await rows(page, 'Posts').getByText('Only me').waitFor();
  await expectText(focused(page)).toBe(`@${owner.handle}`);
  expect(await page.locator('.user-text').allTextContents()).toEqual([markup, text]);
  expect(await page.locator('main :is(img, b, i)').count()).toBe(0);
  const outward = page.locator('a:not([href^="#/"])');
  expect(await outward.evaluateAll((links) => links.map(({ href, rel }) => `${href} ${rel}`))).toEqual(
    ['a?b=1', 'a.png'].map((path) => `https://example.com/${path} noopener noreferrer`),
  );
  expect(await accessFaults(page)).toEqual([]);

  const TIES = { Followers: follower, Following: followed, Requests: asker, Blocks: blocked };
  for (const [name, { handle }] of Object.entries(TIES)) {
    await link(page, name).click();
    await expectText(rows(page, name)).toBe(`@${handle}`);
  }
  await page.evaluate(() => history.go(-5));
  await expectText(rows(page, 'Similar names')).toContain(owner.handle);
});

test('no text passes for another, paints over its neighbours or pushes a question out of view', async () => {
  const stacked = `Z${'\u0301'.repeat(60)}`;
  const client = await app.signIn('\u202Eevil');
  const { createAccount } = await client.ask(
    'mutation ($input: CreateAccountInput!) { createAccount(input: $input) { user { id } } }',
    { input: { handle: 'trickster', displayName: stacked, avatarId: 'https://a.example/\u202Egnp.exe' } },
  );
  const addresses = 'https://a.example@b.example/ https://\u0430.example (https://a.example/A_(b))';
  await client.post(`${stacked} ${addresses}${'\nx'.repeat(500)}`);
  await app.drain();
  const page = await open(`accounts/${createAccount.user.id}`);
  await page.setViewportSize(PHONE);
  const post = page.getByRole('article');
  await post.waitFor();

  await page.getByText('⟨U+202E⟩evil').waitFor();
  expect(await page.locator('a[target]').allTextContents()).toEqual([
    'https://a.example/⟨U+202E⟩gnp.exe',
    'https://a.example@b.example/ (leads to b.example)',
    'https://\u0430.example (leads to xn--80a.example)',
    'https://a.example/A_(b)',
  ]);
  expect((await post.boundingBox()).height).toBeLessThan(PHONE.height);

  await button(post, 'Delete…').click();
  await page.getByRole('dialog').waitFor();
  expect(await page.getByRole('dialog').evaluate((it) => it.scrollHeight - it.clientHeight)).toBe(0);
  const spills = await page
    .getByText(stacked)
    .evaluateAll((texts) =>
      texts
        .map((text) => getComputedStyle(text))
        .map(({ overflow, display }) => overflow === 'visible' || display === 'inline'),
    );
  expect(spills).toEqual([false, false, false, false]);
  await page.keyboard.press('Escape');
  await link(page, 'Events').click();
  await link(page, '⟨U+202E⟩evil').first().waitFor();
});

test("a field that an added subgraph answers in Fanline's place costs at most one screen, and never the session", async () => {
  const post = await (await app.signUp()).post('shown');
  const sdl = 'type Post @key(fields: "id") { id: ID! replyCount: Int kind: JSON } scalar JSON';
  const added = await startAdded('own', sdl, { _entities: [{ replyCount: null, kind: 'post' }] });
  const gateway = await app.launchGateway({ EXTRA_SUBGRAPHS: added.setting });
  onTestFinished(() => gateway.stop());
  const page = await open(`posts/${post.id}`, gateway, { expectedError: /Minified React error #31/ });
  await expectText(page.getByRole('article')).toMatch(/shown0 reposts/);

  added.data._entities[0].kind = { shape: 'their own' };
  await link(page.getByRole('navigation'), 'Explain').click();
  await heading(page).getByText('Why').waitFor();
  await page.goBack();
  await expectText(page.getByRole('alert')).toMatch(/^This screen cannot show the server's answer/);
  await link(page, 'Accounts').click();
  await expectText(heading(page)).toBe('Find an account');
});

test('it says why a post is not in a feed, and says otherwise once it is', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  await reader.act('mute', author);
  const post = await author.post('where is it');
  await author.reply(post, 'a reply');
  await app.drain();
  const page = await open('posts');
  await page.getByLabel('Post id').fill(post.id);
  await page.keyboard.press('Enter');
  await expectText(rows(page, 'Replies')).toContain('a reply');
  expect(await accessFaults(page)).toEqual([]);

  await link(page.getByRole('article').first(), 'Explain').click();
  const ask = async (name) => {
    await page.getByLabel("Reader's handle").fill(name);
    await page.keyboard.press('Enter');
  };
  await ask('nobody');
  await expectText(page.getByRole('alert')).toContain('No account has the id, handle or subject nobody.');
  await ask(`@${reader.handle}`);
  await expectText(page.getByRole('status')).toContain(
    'not in the feed, because this account has muted its author',
  );
  expect(await accessFaults(page)).toEqual([]);
  await reader.act('unmute', author);
  await button(page, 'Explain').click();
  await expectText(page.getByRole('status')).toMatch(/^The post is in the feed/);
});

test('by keyboard alone, staff suspend, restore, delete and erase, and nothing happens before the confirmation', async () => {
  const target = await app.signUp('target');
  const [kept, removed] = [await target.post('kept'), await target.post('removed')];
  const page = await open(`accounts/${target.id}`);
  const dialog = page.getByRole('dialog');
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await expectText(focused(page)).toBe(`@${target.handle}`);

  const events = await eventsOf(app, async () => {
    await press('Tab', 'Enter');
    await dialog.getByText(`Suspend @${target.handle}?`).waitFor();
    await expectText(focused(page)).toBe('Cancel');
    await press('Escape');
    await dialog.waitFor({ state: 'detached' });
    for (const [state, next] of [
      ['suspended', 'Restore…'],
      ['restored', 'Suspend…'],
    ]) {
      await press('Enter');
      await dialog.waitFor();
      await press('Tab', 'Enter');
      await expectText(page.getByRole('status')).toBe(`The account is ${state}.`);
      await expectText(focused(page)).toBe(next);
      await expect.poll(() => page.locator('dialog').count()).toBe(0);
      await app.drain();
    }

    await button(page.getByRole('article').filter({ hasText: 'removed' }), 'Delete…').press('Enter');
    await dialog.getByText('removed').waitFor();
    await press('Tab', 'Enter');
    await expectText(focused(page)).toBe(`The post by @${target.handle} is deleted.`);
    expect([await target.viewPost(kept), await target.viewPost(removed)]).toEqual([{ text: 'kept' }, null]);
    await app.drain();

    await button(page, 'Erase…').press('Enter');
    await dialog.getByRole('textbox').fill('target');
    await press('Enter');
    expect(await accessFaults(page)).toEqual([]);
    expect(await target.view(target, 'handle')).not.toBeNull();
    await dialog.getByRole('textbox').fill(target.handle);
    await press('Enter');
    await expectText(focused(page)).toBe(`@${target.handle} is erased`);
  });
  const told = events.map(({ type, staff }) => `${type} by ${staff}`);
  const [decision, notice] = ['decision.created by agent', 'inbox.added by null'];
  expect(told.filter((event) => event !== decision && event !== notice)).toEqual(
    ['account.suspended', 'account.restored', 'post.deleted', 'account.deleted'].map(
      (type) => `${type} by agent`,
    ),
  );
  expect(told.filter((event) => event === decision)).toHaveLength(3);
});

test('a post is removed with a reason and restored, and posts and accounts show their standing and their case', async () => {
  const author = await app.signUp();
  const post = await author.post('borderline');
  await app.staff.decide(author, 'LIMIT', { labels: ['bot'], message: 'Slow down' });
  const page = await open(`accounts/${author.id}`);
  const [card, dialog] = [page.getByRole('article'), page.getByRole('dialog')];
  await expectText(page.getByRole('region', { name: 'Profile' })).toContain(
    'LimitedLabel: botfor spamSlow down',
  );

  await button(card, 'Remove…').click();
  await dialog.getByLabel('Reason').selectOption('hate');
  await button(dialog, 'Remove').click();
  await expectText(card).toContain('Removedfor hate');
  expect(await app.signedOut.viewPost(post)).toBeNull();
  await button(card, 'Restore…').click();
  await button(dialog, 'Restore').click();
  await button(card, 'Remove…').waitFor();
  expect(await app.signedOut.viewPost(post)).toEqual({ text: 'borderline' });

  await link(card, 'Case').click();
  await expectText(page.getByRole('list', { name: 'Decisions' })).toMatch(
    /^Restored by agent.*Removed for hate by agent/,
  );
  await app.drain();
  await link(page, 'Events').click();
  await link(rows(page, 'Events').filter({ hasText: 'LIMIT' }), 'Case').click();
  await expectText(focused(page)).toBe(`Account @${author.handle}`);
});

test('a question opens again at once, before the browser has reported the closing of the last one', async () => {
  const page = await open(`accounts/${(await app.signUp()).id}`);
  await button(page, 'Suspend…').press('Enter');
  await page.getByRole('dialog').evaluate(async (dialog) => {
    const reported = new Promise((resolve) => dialog.addEventListener('close', resolve));
    dialog.close();
    document.activeElement.click();
    await reported;
  });
  await expect.poll(() => page.getByRole('dialog').count()).toBe(1);
});

test("a double click confirms nothing, and the API's refusal is shown in the question", async () => {
  const post = await (await app.signUp()).post('stays');
  const strict = await app.launchGateway({ BACKEND_ONLY: 'deletePost' });
  onTestFinished(() => strict.stop());
  const page = await open('posts', strict);
  const sent = [];
  page.on('request', (request) => request.postData()?.includes('deletePost') && sent.push(request));
  await button(page.getByRole('article').filter({ hasText: 'stays' }), 'Delete…').click();

  const confirm = button(page.getByRole('dialog'), 'Delete');
  await confirm.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await accessFaults(page)).toEqual([]);
  expect(sent).toEqual([]);
  await confirm.click();
  await expectText(page.getByRole('dialog').getByRole('alert')).toBe(
    "Only the app's backend may call deletePost",
  );
  expect([sent.length, await app.staff.viewPost(post)]).toEqual([1, { text: 'stays' }]);
});
