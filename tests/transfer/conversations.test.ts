import { expect, test } from 'vitest';
import { startApp, useApp } from '../support/app.ts';
import { ofPost } from '../support/client.ts';
import { folderWith, load } from './files.ts';
import { everyRow } from './tables.ts';

const app = useApp({ REACTION_KINDS: 'like,wow' });

const PEOPLE = 'edges { cursor node { id } }';
const POST = `id text kind data audience clientId editedAt isQuote quoted { id } replyTo { id } threadRoot { id }
  mentions { start user { id } } replyCount repostCount repostedByMe myReactions reactionCounts { kind count }
  thread(first: 9) { ${PEOPLE} } replies(first: 9) { ${PEOPLE} } reactors(first: 9) { ${PEOPLE} } reposters(first: 9) { ${PEOPLE} }`;
const EVERYTHING = `{ me { postCount posts(replies: true, reposts: true) { edges { cursor repostedBy { id } node { ${POST} } } } }
  feed { edges { cursor enteredAt node { id } } } taggedPosts(tag: "tea") { ${PEOPLE} } reactedPosts { ${PEOPLE} } closeFriends { ${PEOPLE} } }`;

test('an export carries audiences, threads, quotes, mentions, reposts and reactions, and imports once', async () => {
  const [from, to] = await Promise.all([
    startApp({ REACTION_KINDS: 'like,wow' }),
    startApp({ REACTION_KINDS: 'like,wow' }),
  ]);
  const [ann, bob, cat, gone] = await from.signUpAll('ann', 'bob', 'cat', 'gone');
  await Promise.all([bob.follow(ann), cat.follow(ann), ann.follow(bob)]);
  await ann.setCloseFriend(bob);
  const run = { kind: 'run', data: { b: 'x\u0000', a: [1.5] }, clientId: 'run' };
  const root = await ann.post(`#Tea with @${bob.handle} and @unborn`, run);
  const inner = await ann.post('inner #tea', { audience: 'CLOSE_FRIENDS' });
  const [regret, orphaned] = [await bob.reply(root, 'regret'), await gone.reply(root, 'by one who left')];
  for (const parent of [regret, orphaned, root]) await cat.reply(parent, 'an answer');
  await bob.post('', { quoteId: inner.id });
  const swept = await cat.post('swept later');
  for (const fan of [bob, cat, gone])
    for (const post of [root, swept]) await fan.mark('react', post).then(() => fan.mark('repost', post));
  await Promise.all([
    cat.mark('react', root, { kind: 'wow' }),
    cat.mark('unreact', root),
    bob.deletePost(regret),
    gone.deleteAccount(),
  ]);
  await Promise.all([
    ann.updatePost(root, { mediaIds: ['map'] }),
    bob.update({ handle: 'renamed' }),
    cat.update({ handle: 'unborn' }),
  ]);
  await from.drain();
  await from.stopWorkers();
  await cat.deletePost(swept);
  const folder = await folderWith();
  await from.cli(['export', folder]);
  await from.startWorkers().then(() => from.drain());

  expect(await to.cli(['import', 'all', folder])).toMatchObject({ exitCode: 0, stderr: '' });
  for (const person of [ann, bob, cat])
    expect(await (await to.signIn(person.subject)).ask(EVERYTHING)).toEqual(await person.ask(EVERYTHING));
  const rows = await everyRow(to);
  await to.cli(['import', 'all', folder]);
  expect(await everyRow(to)).toEqual(rows);
  expect(await (await to.signIn(ann.subject)).post(root.text, run)).toEqual(root);
  expect((await to.cli(['audit'])).stdout).toContain('Differences: 0.');
});

test("an app's own posts file gives audiences, mentions and tags, and kinds and data if asked", async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  await fan.follow(author);
  const file = `author,created_at,text,audience,kind,data
${author.subject},2020-01-01,#Imported for @${fan.handle},Everyone,run,"{""km"": 5}"
${author.subject},2020-01-02,#imported for some,followers_only,run,`;
  expect((await load(app, 'posts', file, { dryRun: true })).printed.join()).toMatch(
    /--columns kind=kind.*--columns data=data/,
  );
  expect(await load(app, 'posts', file, { columns: 'kind=kind,data=data' })).toMatchObject({
    tally: { imported: 2 },
  });
  expect(
    await fan.edges('feed LIST(kinds: "run")', 'node { audience data mentions { user { id } } }'),
  ).toEqual([
    { node: { audience: 'FOLLOWERS', data: null, mentions: [] } },
    { node: { audience: 'PUBLIC', data: { km: 5 }, mentions: [{ user: { id: fan.id } }] } },
  ]);
  expect(await fan.entries('taggedPosts LIST(tag: "imported")')).toEqual([`#Imported for @${fan.handle}`]);
  const unsure = await load(
    app,
    'posts',
    `author,created_at,text,audience\n${author.subject},2020-01-03,who,friends`,
  );
  expect(unsure.printed.join()).toMatch(/line 2: audience .*PUBLIC, FOLLOWERS/);
});

test('imported reactions and reposts join live ones, and a wrong post or kind is a bad row', async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const [post, other] = [await author.post('one'), await author.post('two')];
  await author.mark('react', post);
  await app.drain();
  const rows = [
    `${fan.subject},${post.id},`,
    `${author.subject},${post.id},like`,
    `${fan.subject},${post.id},angry`,
    `${fan.subject},p1_1,like`,
    `${fan.subject},17,like`,
  ];
  const { tally, printed } = await load(app, 'reactions', `user_id,post_id,type\n${rows.join('\n')}`, {
    skipInvalid: true,
  });
  expect(tally).toMatchObject({ imported: 1, 'repeats skipped': 1, 'bad rows skipped': 3 });
  expect(printed.join()).toMatch(/REACTION_KINDS.*"p1_1" names no post.*"17" names no post/);
  expect(await author.people(ofPost(post, 'reactors'))).toEqual([fan.handle, author.handle]);
  for (const { id } of [post, other])
    await load(app, 'reposts', `user,post,created_at\n${fan.subject},${id},2020-01-01`);
  expect(await fan.entries('feed LIST()')).toEqual([`two via ${fan.handle}`, `one via ${fan.handle}`]);
  await Promise.all([fan.mark('undoRepost', other), fan.mark('unreact', post)]).then(() => app.drain());
  expect(await fan.entries('feed LIST()')).toEqual([`one via ${fan.handle}`]);
  expect((await app.cli(['audit'])).stdout).toContain('Differences: 0.');
});

test("an imported reply must have its parent's root, or it would be shown to that root's audience", async () => {
  const author = await app.signUp('author');
  const [open, closed] = [await author.post('open'), await author.post('closed', { audience: 'FOLLOWERS' })];
  const idOf = (number) => `p${number}_${author.rowId}`;
  const rows = [
    [idOf(1), 'wrong root', closed.id, open.id],
    [idOf(2), 'below the wrong one', idOf(1), open.id],
    [idOf(3), 'sound', open.id, open.id],
    [idOf(4), 'its parent as its root', idOf(3), idOf(3)],
    [idOf(5), 'sound too', idOf(3), open.id],
  ].map((cells) => `${author.subject},2020-01-01,${cells.join()}`);
  const file = `author,created_at,fanline_id,text,reply_to,thread_root\n${rows.join('\n')}`;
  const { printed } = await load(app, 'posts', file, { skipInvalid: true });
  expect(printed.join()).toMatch(
    /line 2: thread_root must be.*line 3: thread_root must be.*line 5: thread_root must be/,
  );
  expect(await app.signedOut.entries(ofPost(open, 'thread'))).toEqual(['sound', 'sound too']);
  const taken = await load(app, 'reposts', `user,post,fanline_id\n${author.subject},${open.id},${idOf(3)}`);
  expect(taken.printed).toEqual([expect.stringMatching(/line 2: .*fanline_id/)]);
});

test('an imported close friend must be a follower', async () => {
  const [owner, fan, stranger] = await app.signUpAll('owner', 'fan', 'stranger');
  await fan.follow(owner);
  const file = `owner,friend\n${owner.subject},${fan.subject}\n${owner.subject},${stranger.subject}`;
  expect((await load(app, 'close_friends', file)).tally).toMatchObject({
    imported: 1,
    'who are no followers skipped': 1,
  });
  expect(await fan.viewPost(await owner.post('inner', { audience: 'CLOSE_FRIENDS' }))).toEqual({
    text: 'inner',
  });
});

test('a person who is imported as suspended and then erased leaves the replies below their comment', async () => {
  await load(app, 'users', 'subject,suspended\nstays,false\ndeparted,true');
  const rows = ['stays,root,root,', 'departed,middle,middle,root', 'stays,last,last,middle'];
  const dated = rows.map((row, index) => `${row},2024-01-0${index + 1}`);
  const file = ['author,id,text,reply_to,created_at', ...dated].join('\n');
  expect(await load(app, 'posts', file)).toMatchObject({ tally: { imported: 3 } });
  const [stays, departed] = [await app.signInExisting('stays'), await app.signInExisting('departed')];
  const query = `{ postByClientId(authorId: "${stays.id}", clientId: "root") { id } }`;
  const thread = ofPost((await stays.ask(query)).postByClientId, 'thread');
  expect(await stays.entries(thread)).toEqual(['last']);
  await app.staff.erase(departed).then(() => app.drain());
  expect(await stays.entries(thread)).toEqual(['last']);
});
