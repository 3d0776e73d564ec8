import { expect, test } from 'vitest';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { filesIn } from '../../cli/src/transfer/folder.ts';
import { importFiles } from '../../cli/src/transfer/import.ts';
import { startApp, useApp } from '../support/app.ts';
import { ofSpace } from '../support/client.ts';
import { OPEN_CLUB, outcomeOf, PAGE, SECRET, spaceWith, upsertSpaces } from '../support/spaces.ts';
import { contentsOf, folderWith } from './files.ts';
import { everyRow } from './tables.ts';

const app = useApp();

const POSTS = 'edges { node { id text audience spaces { id } moderation { state } } }';
const SPACE = `id key name kind about data reading posting joining isListed createdAt memberCount postCount
  membership { state role inHomeFeed } members { edges { cursor role node { id } } } pinnedPosts { id }
  newest: feed { ${POSTS} } top: feed(order: TOP) { ${POSTS} }`;
const CREATE =
  'mutation { createSpace(input: { name: "Left", joining: OPEN }, clientId: "once") { space { id } } }';

async function exported(from, subject) {
  const folder = await folderWith();
  await exportAll(from.config, folder, subject);
  return { folder, files: await contentsOf(folder) };
}

test('an export carries spaces, members, placements, pins and tags, and exports the same again', async () => {
  const [from, to] = await Promise.all([startApp(), startApp()]);
  const [club, owner, mod, ann, bob] = await spaceWith(from, {}, 'mod', 'ann', 'bob');
  const [asker, guest, foe] = await from.signUpAll('asker', 'guest', 'foe');
  await owner.setMembership(club, mod, { role: 'MODERATOR' });
  await owner.setMembership(club, guest, { state: 'INVITED' });
  await owner.setMembership(club, foe, { state: 'BANNED' });
  await asker.join(club, false);
  await bob.join(club, false);
  const [film, twin] = await upsertSpaces(from.staff, [
    {
      key: '{film}, "1"',
      space: { name: 'Night Train', isListed: true, about: '', data: { a: 1 }, ...PAGE },
    },
    { key: club.id, space: { name: 'NULL', ...PAGE } },
  ]);
  const left = (await foe.ask(CREATE)).createSpace.space;
  await foe.leave(left);
  await ann.join(film);

  const inside = await ann.postIn(club, 'inside', { clientId: 'inside' });
  const [reply, rude] = [await bob.reply(inside, 'reply'), await bob.reply(inside, 'rude')];
  const spam = await bob.postIn(club, 'spam');
  const review = await bob.post('review #noir', {
    spaceIds: [twin.id, film.id, club.id],
    audience: 'PUBLIC',
  });
  const later = await guest.postIn(film, 'later');
  await bob.deletePost(await bob.postIn(club, 'regret', { clientId: 'regret' }));
  for (const post of [inside, review, spam]) await ann.mark('react', post);
  for (const post of [inside, spam]) await mod.pin(post, club);
  for (const post of [rude, spam, review]) await mod.takeOut(club, post);
  await bob.pin(review);
  await foe.followTag('Noir');
  const closed = await owner.makeSpace('Closed', PAGE);
  const doomed = await owner.postIn(closed, 'doomed', { audience: 'SPACE' });
  const posts = [inside, reply, rude, spam, review, later, doomed, await ann.reply(doomed, 'below')];
  posts.push(await ann.postIn(closed, 'survivor'));
  await from.drain();
  await from.pauseWorkers();
  await owner.deleteSpace(closed);

  const { folder, files } = await exported(from);
  expect(files['posts.jsonl']).not.toContain('doomed');
  expect(await to.cli(['import', 'all', folder])).toMatchObject({ exitCode: 0, stderr: '' });
  expect((await to.cli(['audit'])).exitCode).toBe(0);
  expect((await exported(to)).files).toEqual(files);
  const everything = `{ feed { ${POSTS} } me { postCount } followedTags findSpaces(text: "tra") { edges { node { id } } }
    user(id: "${bob.id}") { pinnedPosts { id } }
    ${[club, film, twin, left, closed].map(({ id }) => `${id}: space(id: "${id}") { ${SPACE} }`).join()}
    ${posts.map(({ id }) => `${id}: post(id: "${id}") { text moderation { state } }`).join()} }`;
  for (const person of [owner, mod, ann, bob, asker, guest, foe])
    expect(await (await to.signIn(person.subject)).ask(everything)).toEqual(await person.ask(everything));

  const rows = await to.drain().then(() => everyRow(to));
  for (const sync of [false, true]) await importFiles(to.config, await filesIn(folder), { sync });
  expect(await to.drain().then(() => everyRow(to))).toEqual(rows);
  const [newAnn, newFoe] = [await to.signIn(ann.subject), await to.signIn(foe.subject)];
  expect(await newAnn.postIn(club, 'inside', { clientId: 'inside' })).toEqual(inside);
  expect((await newFoe.ask(CREATE)).createSpace.space).toEqual(left);
  expect(await newAnn.join(left)).toEqual({ state: 'MEMBER', role: 'OWNER' });
  expect(await outcomeOf(to.staff.updateSpace(club, OPEN_CLUB))).toBe('FORBIDDEN');
});

test("one person's export has their own rows, and no name or key of a space that is hidden from them", async () => {
  const [club, owner, me, other] = await spaceWith(app, {}, 'me', 'other');
  const [secret] = await upsertSpaces(app.staff, [{ key: 'hush', space: { name: 'Hush', ...SECRET } }]);
  await app.staff.setMembership(secret, me, { state: 'MEMBER' });
  await me.postIn(secret, 'mine');
  await app.staff.setMembership(secret, me, { state: 'BANNED' });
  const [own, theirs] = [await me.post('pinned'), await other.post('theirs')];
  await Promise.all([me.pin(own), other.pin(theirs), me.followTag('tea'), other.followTag('coffee')]);
  await owner.pin(await me.postIn(club, 'chosen'), club);
  expect(await me.entries(ofSpace(club, 'feed'))).toEqual(['chosen']);

  const { files } = await exported(app, me.subject);
  const rowsOf = (kind) => files[`${kind}.jsonl`].split('\n').filter(Boolean).map(JSON.parse);
  expect(['spaces', 'members', 'posts', 'pins', 'followed_tags'].map(rowsOf)).toMatchObject([
    [],
    [
      { space_id: club.id, space_name: 'A space', state: 'MEMBER', role: 'MEMBER', in_home_feed: true },
      { space_id: secret.id, space_name: null, state: 'BANNED' },
    ],
    [{ text: 'mine', spaces: [secret.id] }, { spaces: null }, { spaces: [club.id] }],
    [{ post: own.id }],
    [{ tag: 'tea' }],
  ]);
  expect(JSON.stringify(files)).not.toMatch(new RegExp(`hush|${owner.subject}|${other.subject}`, 'i'));
});
