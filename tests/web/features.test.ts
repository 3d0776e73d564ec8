import { expect, test } from 'vitest';
import { readerFollowing } from '../support/cast.ts';
import { ofPost } from '../support/client.ts';
import { button, link } from '../support/browser.ts';
import { expectPosts, goTo, intercept, main, postTexts, postWith, useSite } from './site.ts';

const { app, open, listening } = useSite({ REACTION_KINDS: 'like,wow' });

const dialog = (page) => page.getByRole('dialog');
const section = (page, name) => page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name });

test('a new sign-in makes its account, posts to an audience, edits and deletes', async () => {
  const [newcomer, stranger] = [await app.signIn('newcomer'), await app.signUp('stranger')];
  const page = await open([newcomer, stranger]);
  await button(page, 'Create account').click();
  await page.getByLabel('New post').fill('For my followers');
  await page.getByLabel('Audience').selectOption('Followers');
  await button(page, 'Post').click();
  await postWith(page, 'For my followers').getByText('Followers', { exact: true }).waitFor();
  const [{ node: post }] = (await newcomer.feed()).edges;
  expect(await stranger.viewPost(post)).toBeNull();
  expect(await main(page).getByLabel('Audience').inputValue()).toBe('FOLLOWERS');

  // Another device narrows the audience, and an edit of the text here leaves it so.
  await newcomer.ask(
    `mutation { updatePost(input: { id: "${post.id}", audience: ONLY_ME }) { post { id } } }`,
  );
  await button(page, 'Edit').click();
  await page.keyboard.type('!');
  await button(page, 'Save').click();
  await postWith(page, 'For my followers!').locator('.chip', { hasText: 'Only me' }).waitFor();
  await dialog(page).waitFor({ state: 'detached' });

  await button(page, 'Edit').click();
  await dialog(page).getByLabel('Text').fill('For #everyone');
  await dialog(page).getByLabel('Audience').selectOption('Everyone');
  await button(page, 'Save').click();
  await link(postWith(page, 'For #everyone'), '#everyone').waitFor();
  expect(await stranger.viewPost(post)).toEqual({ text: 'For #everyone' });

  await button(page, 'Delete').click();
  await button(dialog(page), 'Delete').click();
  await page.getByText('The post is deleted.').waitFor();
  expect([await postTexts(page), await newcomer.wholeFeed()]).toEqual([[], []]);

  await page.getByLabel('New post').fill('My own draft');
  await page.getByLabel('Account').selectOption(stranger.subject);
  await page.locator(`nav a[href$="${stranger.handle}"]`).waitFor();
  expect(await page.getByLabel('New post').inputValue()).toBe('');
});

test('reactions and reposts show before the answer, and a quote and a reply reach their lists', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const post = await author.post('Original');
  await author.mark('react', post, { kind: 'wow' });
  await app.drain();
  const page = await open(reader);
  const original = postWith(page, 'Original');

  let held;
  const stopHolding = await intercept(page, '_react', (route) => (held = route));
  await button(original, 'Like').click();
  await original.getByRole('button', { name: 'Like 1', pressed: true }).waitFor();
  await button(original, 'Repost').click();
  await original.getByRole('button', { name: 'Repost 1', pressed: true }).waitFor();
  await expect.poll(() => held).toBeDefined();
  await held.fulfill({ response: await held.fetch() });
  await stopHolding();
  await button(original, 'wow 1').click();
  await expect
    .poll(() => reader.viewPost(post, 'myReactions repostedByMe'))
    .toEqual({ myReactions: ['like', 'wow'], repostedByMe: true });

  await button(original, 'Quote').click();
  await dialog(page).getByLabel('Your comment').fill('Look at this');
  await button(dialog(page), 'Post').click();
  await postWith(page, 'Look at this').getByRole('blockquote').getByText('Original').waitFor();
  await dialog(page).waitFor({ state: 'detached' });

  await link(original, 'Replies').click();
  await page.getByLabel('Your reply').fill('An answer');
  await button(page, 'Reply').click();
  await expectPosts(page, ['Original', 'An answer']);
  await link(original, 'Replies 1').waitFor();
  await link(postWith(page, 'An answer'), 'Replies').click();
  await link(page, 'Show the whole thread').waitFor();
  await page.getByLabel('Your reply').fill('And more');
  await button(page, 'Reply').click();
  await link(page, 'Show the whole thread').click();
  await link(page, '1 like').waitFor();
  await expectPosts(page, ['Original', 'An answer', 'And more']);
  await link(page, '1 like').click();
  await page.getByRole('list', { name: 'Liked by' }).getByText(`@${reader.handle}`).waitFor();

  await section(page, 'Profile').click();
  await page.getByText('You reposted').waitFor();
  await button(original, 'Repost 1').click();
  await expectPosts(page, ['Look at this']);
  expect(await reader.people(ofPost(post, 'reposters'))).toEqual([]);
});

test('For you gives its reasons, and a list is made, filled, read, renamed and deleted', async () => {
  const [reader, friend] = await readerFollowing(app, 'friend');
  const birder = await app.signUp('birder');
  await friend.mark('react', await birder.post('A kingfisher'));
  await app.drain();
  const page = await open(reader);
  await link(page, 'For you').click();
  await page
    .getByRole('listitem')
    .filter({ hasText: 'A kingfisher' })
    .getByText('Liked by someone you follow')
    .waitFor();

  await section(page, 'Lists').click();
  await page.getByLabel('Name of a new list').fill('Birds');
  await button(page, 'Create').click();
  await page.getByLabel('Find people to add').fill(birder.handle);
  await button(page, `Add @${birder.handle}`).click();
  await button(page, `Remove @${birder.handle}`).waitFor();
  await link(page, 'Posts').click();
  await expectPosts(page, ['A kingfisher']);

  await link(page, 'Members').click();
  await button(page, `Remove @${birder.handle}`).click();
  await page.getByText('No members yet.').waitFor();
  await button(page, 'Rename list').click();
  await dialog(page).getByLabel('Name').fill('Birders');
  await button(page, 'Save').click();
  await page.getByRole('heading', { name: 'Birders' }).waitFor();
  await button(page, 'Delete list').click();
  await button(dialog(page), 'Delete').click();
  await page.getByText('A list is a feed of the people you choose.').waitFor();
  expect(await reader.ask('{ userLists { id } }')).toEqual({ userLists: [] });
});

test('the inbox has phrases for the items about spaces, with or without an actor', async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  const [mine, theirs] = [await me.makeSpace('Mine'), await other.makeSpace('Theirs')];
  await other.join(mine);
  await app.staff.setMembership(theirs, me, { state: 'INVITED' });
  await app.drain();
  const page = await open(me, '/inbox');
  await page.getByText('asked to join your space').waitFor();
  await page.getByText('The team invited you to a space').waitFor();
});

test('the badge and the inbox are live, and marking it read clears both', async () => {
  const [author, first, second] = await app.signUpAll('author', 'fan', 'fan');
  const post = await author.post('Mine');
  const page = await open(author, '/inbox');
  await listening(1);
  await first.mark('react', post);
  await link(page, 'Inbox, 1 unread').waitFor();
  await second.mark('react', post);
  await page.getByText('and 1 other reacted to your post').waitFor();
  await second.reply(post, 'Rude');
  await link(page, 'Inbox, 2 unread').waitFor();
  await expect.poll(() => page.locator('.unread').count()).toBe(2);

  await button(page, 'Mark all as read').click();
  await link(page, 'Inbox').waitFor();
  await expect.poll(() => page.locator('.unread').count()).toBe(0);
  await expect.poll(() => author.ask('{ unreadInboxCount }')).toEqual({ unreadInboxCount: 0 });

  // The author of a thread may delete any reply in it.
  await page.getByText('replied to you').click();
  await button(postWith(page, 'Rude'), 'Delete').click();
  await button(dialog(page), 'Delete').click();
  await page.getByText('This post is deleted').waitFor();
  await expect.poll(() => author.entries(ofPost(post, 'replies'))).toEqual([]);
});

test('search finds people and tags, a follow fills the feed, and a private account must be asked', async () => {
  const reader = await app.signUp('reader');
  const potter = await app.signUp('potter', { displayName: 'Quillon Potter' });
  const weaver = await app.signUp('potter', { displayName: 'Quillon Weaver', isPrivate: true });
  await potter.post('Glazed #quillon');
  await weaver.post('Woven');
  await app.drain();
  const page = await open(reader);
  await page.getByText('Write a post or follow someone').waitFor();
  await section(page, 'Search').click();
  await page.getByRole('searchbox').pressSequentially('quillon');
  await link(page, 'Posts tagged #quillon').click();
  await expectPosts(page, ['Glazed #quillon']);
  await button(page, 'Back').click();
  await button(main(page), `Follow @${potter.handle}`).click();
  await button(main(page), `Unfollow @${potter.handle}`).waitFor();
  await main(page).getByRole('link', { name: 'Quillon Weaver' }).click();
  await page.getByText('Only followers see these posts.').waitFor();
  await button(main(page), `Request @${weaver.handle}`).click();
  await button(main(page), `Withdraw @${weaver.handle}`).waitFor();
  await section(page, 'Home').click();
  await expectPosts(page, ['Glazed #quillon']);
  await expect.poll(() => weaver.people('followRequests LIST()')).toEqual([reader.handle]);
});

test('a profile is edited and made private, a close friend is chosen, and a follower is removed', async () => {
  const [follower, owner] = await readerFollowing(app, 'owner');
  const page = await open(owner, '/settings');
  await page.getByLabel('Handle').fill(follower.handle);
  await button(page, 'Save').click();
  await expect.poll(() => page.getByLabel('Handle').getAttribute('aria-invalid')).toBe('true');
  await page.getByLabel('Handle').fill('renamed');
  await page.getByLabel('Name', { exact: true }).fill('New Name');
  await page.getByLabel('Bio').fill('New bio');
  await page.getByRole('checkbox', { name: 'Private account' }).check();
  await button(page, 'Save').click();
  await page.getByText('Your profile is saved.').waitFor();
  expect(await follower.view(owner, 'handle displayName bio isPrivate')).toEqual({
    handle: 'renamed',
    displayName: 'New Name',
    bio: 'New bio',
    isPrivate: true,
  });

  await goTo(page, `/people/${follower.handle}`);
  await button(page, `Add close friend @${follower.handle}`).click();
  await expect.poll(() => owner.people('closeFriends LIST()')).toEqual([follower.handle]);
  await goTo(page, '/settings/close-friends');
  await page.getByRole('list', { name: 'Close friends' }).getByText(`@${follower.handle}`).waitFor();

  await section(page, 'Profile').click();
  await link(page, '1 follower').click();
  await button(page, `Remove @${follower.handle}`).click();
  await button(dialog(page), 'Remove').click();
  await button(page, `Removed @${follower.handle}`).waitFor();
  await expect
    .poll(() => follower.view(owner, 'relationship { following }'))
    .toEqual({ relationship: { following: false } });
});

test('mutes, blocks and muted words filter the feed, and are listed and taken back in the settings', async () => {
  const [reader, loud, rude, plain] = await readerFollowing(app, 'loud', 'rude', 'plain');
  for (const [author, text] of [
    [loud, 'Loud'],
    [rude, 'Rude'],
    [plain, 'A spoiler'],
    [plain, 'Plain'],
  ])
    await author.post(text);
  await app.drain();
  const page = await open(reader);
  await expectPosts(page, ['Plain', 'A spoiler', 'Rude', 'Loud']);
  await goTo(page, `/people/${loud.handle}`);
  await button(page, `Mute @${loud.handle}`).click();
  await goTo(page, `/people/${rude.handle}`);
  await button(page, `Block @${rude.handle}`).click();
  await button(dialog(page), 'Block').click();
  await page.getByText('You have blocked this account.').waitFor();
  expect(await postTexts(page)).toEqual([]);
  await section(page, 'Settings').click();
  await link(page, 'Muted words').click();
  await page.getByLabel('Word, phrase or #tag').fill('spoiler');
  await page.getByLabel('For how long').selectOption('For a day');
  await button(page, 'Mute').click();
  await page.getByText(/^Until /).waitFor();
  await section(page, 'Home').click();
  await expectPosts(page, ['Plain']);

  for (const [list, undo, undone] of [
    ['Muted accounts', `Unmute @${loud.handle}`, button(page, `Mute @${loud.handle}`)],
    ['Blocked accounts', `Unblock @${rude.handle}`, button(page, `Block @${rude.handle}`)],
    ['Muted words', 'Unmute spoiler', page.getByText('Posts with a muted word stay out')],
  ]) {
    await section(page, 'Settings').click();
    await link(page, list).click();
    await button(page, undo).click();
    await undone.waitFor();
  }
  await section(page, 'Home').click();
  await expectPosts(page, ['Plain', 'A spoiler', 'Loud']);
  await expect.poll(() => reader.people('blockedUsers LIST()')).toEqual([]);
});

test('a blocked account leaves the suggestions, and its count of followers follows a follow', async () => {
  const [reader, friend] = await readerFollowing(app, 'friend');
  const known = await app.signUp('known');
  await friend.follow(known);
  await app.drain();
  const page = await open(reader);
  const suggested = page.getByRole('complementary').getByRole('link', { name: `@${known.handle}` });
  await suggested.click();
  await link(page, '1 follower').waitFor();
  await button(main(page), `Follow @${known.handle}`).click();
  await link(page, '2 followers').waitFor();
  await button(page, `Block @${known.handle}`).click();
  await button(dialog(page), 'Block').click();
  await suggested.waitFor({ state: 'detached' });
});
