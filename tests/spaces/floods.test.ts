// A space or a tag can be full of posts that a reader does not see or want. Its index must pass over those.
import { expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofSpace } from '../support/client.ts';
import { PAGE, upsertSpaces } from '../support/spaces.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp();

const FLOOD = 1000;

/** A space and a tag of one name, with a review on each side of one author's comments, and a reader who follows both. */
async function flooded(name, audience = 'PUBLIC') {
  const [space] = await upsertSpaces(app.staff, [{ key: name, space: { name, ...PAGE } }]);
  const rowAt = (_, at) => ({
    created_at: Date.UTC(2020, 0) + at,
    spaces: name,
    ...(at === 0 || at === FLOOD + 1
      ? { author: `critic_${name}`, text: `review ${at}`, kind: 'review', audience: 'PUBLIC' }
      : { author: name, text: `#${name}`, kind: 'comment', audience }),
  });
  await importRows(app.config, { posts: Array.from({ length: FLOOD + 2 }, rowAt) });
  const [reader, flooder] = [await app.signUp('reader'), await app.signInExisting(name)];
  await reader.join(space);
  return { space, reader, flooder };
}

async function expectReviews(reader, selection) {
  const statements = await statementsOf(async () =>
    expect((await reader.entries(selection, 20)).toSorted()).toEqual(['review 0', `review ${FLOOD + 1}`]),
  );
  const rows = statements.reduce((sum, statement) => sum + statement.rows, 0);
  if (CAN_COUNT_STATEMENTS) expect(rows, selection).toBeLessThan(FLOOD / 2);
}

test.each([
  ['private', 'PUBLIC', ({ flooder }) => flooder.update({ isPrivate: true })],
  ['suspended', 'PUBLIC', ({ flooder }) => app.staff.suspend(flooder)],
  ['muted', 'PUBLIC', ({ reader, flooder }) => reader.act('mute', flooder)],
  ['blocked', 'SPACE', ({ reader, flooder }) => reader.act('block', flooder)],
  ['restricted', 'FOLLOWERS', () => {}],
])('a page does not load all the posts of an author who is %s', async (name, audience, hide) => {
  const scene = await flooded(name, audience);
  await Promise.all([hide(scene), scene.reader.followTag(name)]);
  await app.drain();
  for (const selection of [
    'feed LIST()',
    ofSpace(scene.space, 'feed'),
    ofSpace(scene.space, 'feed', 'order: OLDEST'),
  ])
    await expectReviews(scene.reader, selection);
});

test("an author's visible posts are not passed over with their hidden ones", async () => {
  const { space, reader, flooder } = await flooded('diarist', 'ONLY_ME');
  const post = await app
    .backendFor(flooder)
    .postIn(space, 'widened', { audience: 'ONLY_ME', createdAt: '2020-01-01T00:00:00.100Z' });
  await flooder.updatePost(post, { audience: 'PUBLIC' });
  await app.drain();
  expect(await reader.wholeFeed(20)).toEqual([`review ${FLOOD + 1}`, 'widened', 'review 0']);
});

test('a page of one kind does not load the posts of other kinds', async () => {
  const { space, reader } = await flooded('chatty');
  const kinds = 'kinds: ["review", "post"]';
  await expectReviews(reader, `feed LIST(${kinds})`);
  for (const order of ['NEWEST', 'OLDEST', 'TOP'])
    await expectReviews(reader, ofSpace(space, 'feed', `${kinds} order: ${order}`));
  await app.drain();
  expect(await differencesIn(app)).toEqual([]);
});
