import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { ofPost } from '../support/client.ts';
import { outcomeOf } from '../support/spaces.ts';

const app = useApp();

test('a reply policy rules the thread at every depth, and leaves the replies that are there', async () => {
  const names = ['author', 'follower', 'followed', 'named', 'stranger'];
  const people = await app.signUpAll(...names);
  const [author, follower, followed, named, stranger] = people;
  await follower.follow(author);
  await author.follow(followed);
  const root = await author.post(`hello @${named.handle}`);
  const early = await stranger.reply(root, `early, for @${follower.handle}`);
  for (const [replyPolicy, allowed] of Object.entries({
    FOLLOWERS: ['author', 'follower', 'named'],
    FOLLOWED: ['author', 'followed', 'named'],
    MENTIONED: ['author', 'named'],
    NOBODY: ['author'],
    EVERYONE: names,
  })) {
    await author.updatePost(root, { replyPolicy });
    for (const parent of [root, early])
      for (const [at, person] of people.entries()) {
        const reply = allowed.includes(names[at]);
        expect(await person.viewPost(parent, 'replyPolicy can { reply }')).toEqual({
          replyPolicy,
          can: { reply },
        });
        expect(await outcomeOf(person.reply(parent, 'more')), `${replyPolicy} ${names[at]}`).toBe(
          reply ? 'ok' : 'FORBIDDEN',
        );
      }
    await app.drain();
    expect(await app.signedOut.entries(ofPost(root, 'thread'), 50)).toContain(early.text);
  }
  expect(await author.viewPost(root, 'editedAt')).toEqual({ editedAt: null });
});

test('a reply takes no reply policy of its own', async () => {
  const author = await app.signUp();
  const root = await author.post('root');
  await expect(author.reply(root, 'a', { replyPolicy: 'NOBODY' })).rejects.toMatchObject({
    field: 'replyPolicy',
  });
  await expect(
    author.updatePost(await author.reply(root, 'a'), { replyPolicy: 'NOBODY' }),
  ).rejects.toMatchObject({ field: 'replyPolicy' });
});

test("turning quotes off empties other people's quotes, old ones too, until they are turned on again", async () => {
  const [author, other] = await app.signUpAll('author', 'other');
  const post = await author.post('hello');
  const quotes = [
    await author.post('mine', { quoteId: post.id }),
    await other.post('theirs', { quoteId: post.id }),
  ];
  const quoted = (client) =>
    Promise.all(quotes.map(async (quote) => (await client.viewPost(quote, 'quoted { text }')).quoted?.text));
  await author.updatePost(post, { isQuotable: false });
  for (const client of [author, other, app.signedOut])
    expect(await quoted(client)).toEqual(['hello', undefined]);
  expect(await outcomeOf(other.post('again', { quoteId: post.id }))).toBe('FORBIDDEN');
  await author.post('again', { quoteId: post.id });
  await author.updatePost(post, { isQuotable: true });
  expect(await quoted(other)).toEqual(['hello', 'hello']);
});

test('a muted word in a post whose quotes are off does not hide a quote of it', async () => {
  const [author, quoter, reader] = await app.signUpAll('author', 'quoter', 'reader');
  const post = await author.post('spoiler');
  await quoter.post('look', { quoteId: post.id });
  await Promise.all([reader.follow(quoter), reader.muteWord('spoiler')]);
  expect(await reader.wholeFeed()).toEqual([]);
  await author.updatePost(post, { isQuotable: false });
  expect(await reader.wholeFeed()).toEqual(['look']);
});
