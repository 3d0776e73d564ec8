import { afterAll, beforeEach, expect, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { expireEvents } from '../../subgraphs/activity/src/retention/expire.ts';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { startExample } from './example-subgraph.ts';

const port = await freePort();
const app = useApp({ EXTRA_SUBGRAPHS: `rsvps=http://127.0.0.1:${port}/`, LOG_LEVEL: 'silent' });

let stop;
const start = () =>
  startExample(app, 'examples/rsvps', 'goingTo', {
    RSVPS_PORT: String(port),
    RSVPS_DATABASE_URL: app.config.DATABASE_URL,
  });
beforeEach(async () => void (stop ??= await start()));
afterAll(() => stop?.());

const RSVPS = 'rsvps { goingCount maybeCount mine }';
const invite = (host, text, more) => host.post(text, { kind: 'invitation', ...more });
const answer = async (guest, { id }, rsvp = 'GOING') =>
  (await guest.ask(`mutation { rsvp(postId: "${id}", answer: ${rsvp}) { text ${RSVPS} } }`)).rsvp;
const guestsOf = async (...posts) =>
  (
    await app.sql(
      'SELECT guest_id FROM rsvps.answers WHERE post_id = ANY($1)',
      posts.map(({ id }) => id),
    )
  ).map((row) => row.guest_id);

test('each invitation in a feed has its own counts, in which a second answer replaces the first', async () => {
  const [guest, host] = await readerFollowing(app, 'host');
  await host.post('no invitation');
  const [picnic] = [await invite(host, 'Picnic'), await invite(host, 'Walk')];
  await answer(guest, picnic);
  await answer(host, picnic);
  const rsvps = { goingCount: 1, maybeCount: 1, mine: 'MAYBE' };
  expect(await answer(guest, picnic, 'MAYBE')).toEqual({ text: 'Picnic', rsvps });
  await app.drain();
  expect((await guest.edges('feed LIST()', `node { ${RSVPS} }`)).map(({ node }) => node.rsvps)).toEqual([
    { goingCount: 0, maybeCount: 0, mine: null },
    rsvps,
    null,
  ]);
  expect(await app.signedOut.viewPost(picnic, RSVPS)).toEqual({ rsvps: { ...rsvps, mine: null } });
});

test('only an account that sees an invitation can answer it, or find it in its list', async () => {
  const [guest, host] = await readerFollowing(app, 'host');
  const dinner = await invite(host, 'Dinner', { audience: 'FOLLOWERS' });
  for (const [caller, post, code] of [
    [await app.signUp('stranger'), dinner, 'NOT_FOUND'],
    [guest, await host.post('no invitation'), 'BAD_USER_INPUT'],
    [app.signedOut, dinner, 'FORBIDDEN'],
  ])
    await expect(answer(caller, post)).rejects.toMatchObject({ code });
  await answer(guest, dinner);
  expect(await guest.ask('{ goingTo { text } }')).toEqual({ goingTo: [{ text: 'Dinner' }] });
  await guest.act('unfollow', host);
  expect(await guest.ask('{ goingTo { text } }')).toEqual({ goingTo: [] });
});

/** Four answers, of which only that of `stays` to `posts[0]` outlives `deleteSome`. */
async function answersToErase() {
  const [host, otherHost, stays, leaves] = await app.signUpAll('host', 'host', 'stays', 'leaves');
  const posts = [await invite(host, 'kept'), await invite(host, 'deleted'), await invite(otherHost, 'left')];
  await Promise.all([...posts.map((post) => answer(stays, post)), answer(leaves, posts[0])]);
  const deleteSome = () =>
    Promise.all([host.deletePost(posts[1]), otherHost.deleteAccount(), leaves.deleteAccount()]);
  return { posts, stays, deleteSome };
}

test('an answer is erased with its post, its host or its guest', async () => {
  const { posts, stays, deleteSome } = await answersToErase();
  await deleteSome();
  await expect.poll(() => guestsOf(...posts)).toEqual([stays.id]);
});

test('after a stop that outlasts the event log, it erases what is gone and keeps the rest', async () => {
  const { posts, stays, deleteSome } = await answersToErase();
  await stop();
  await deleteSome();
  await app.drain();
  await app.sql(`UPDATE change_events SET occurred_at = occurred_at - interval '1 year'`);
  while (await expireEvents.step(app.platform));
  stop = await start();
  await expect.poll(() => guestsOf(...posts)).toEqual([stays.id]);
});
