// The mechanism behind follows, on tables of the test's own whose target has two columns, as a post's key does.
import {
  backgroundContext,
  loadCount,
  defineActorSource,
  defineCountAudit,
  defineIndexAudit,
  defineIndexSubscriber,
  newRequest,
  SIGNED_OUT,
  sweepActors,
  toChange,
} from '@fanline/platform';
import { beforeAll, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';

const app = useApp({}, { workers: false });

const VOTES = {
  name: 'voter',
  tables: { forward: 'votes', index: 'voters', counts: 'voter_counts' },
  actor: [{ type: 'bigint', forward: 'user_id', index: 'voter_id' }],
  target: [
    { type: 'bigint', forward: 'owner_id', index: 'user_id' },
    { type: 'text', forward: 'poll', index: 'poll' },
  ],
  states: ['none', 'voted'],
  counted: 1,
  changes: [{ name: 'vote.changed', lane: 'graph' }],
  lockActor: (tx, id) => tx.query({ text: 'SELECT FROM users WHERE id = $1 FOR UPDATE' }, id),
};

beforeAll(() =>
  app.sql(`
    CREATE TABLE votes (user_id bigint, owner_id bigint, poll text, state smallint, since timestamptz(3), version int,
      PRIMARY KEY (user_id, owner_id, poll));
    CREATE TABLE voters (user_id bigint, poll text, voter_id bigint, state smallint, since timestamptz(3), version int,
      state_before smallint NOT NULL DEFAULT 0, PRIMARY KEY (user_id, poll, voter_id));
    CREATE TABLE voter_counts (user_id bigint, poll text, slot smallint, count int, PRIMARY KEY (user_id, poll, slot))`),
);

/** Writes the forward table, and returns the event for the index. */
async function vote(userId, target, state = 1) {
  const [row] = await app.sql(
    `INSERT INTO votes VALUES ($1, $2, $3, $4, $5, 1) ON CONFLICT (user_id, owner_id, poll)
      DO UPDATE SET state = $4, since = $5, version = votes.version + 1 RETURNING state, since, version`,
    userId,
    ...target.split(':'),
    state,
    state ? new Date(Number(userId % 1_000_000n)) : null,
  );
  return { userId, data: toChange({ actor: String(userId), target, ...row }) };
}

const index = (...events) => defineIndexSubscriber(VOTES).handle(app.platform, events);
const count = (target) => loadCount(VOTES, backgroundContext(app.platform, 'test'), target);

async function voters(target) {
  const context = { ...newRequest('test', SIGNED_OUT, app.platform.log), platform: app.platform };
  const source = defineActorSource(VOTES, 1)(context, target);
  const found = [];
  for (let next = { actor: '0', since: new Date() }; next;) {
    const batch = await source(next, 2);
    found.push(...batch.candidates.map(({ actor }) => Number(actor)));
    next = batch.next;
  }
  return found;
}

test('the newest version wins in any order, and each target has its own list and count', async () => {
  const events = [
    ...(await Promise.all([1n, 2n, 3n, 4n].map((id) => vote(id, '9:tea')))),
    await vote(1n, '9:coffee'),
    await vote(2n, '9:tea', 0),
  ];
  for (const event of events.toReversed()) await index(event);
  await index(...events);
  expect([await voters('9:tea'), await count('9:tea')]).toEqual([[4, 3, 1], 3]);
  expect([await voters('9:coffee'), await count('9:coffee')]).toEqual([[1], 1]);
});

test('an index that lags never lists a link that has ended', async () => {
  await index(await vote(5n, '8:tea'), await vote(6n, '8:tea'));
  await vote(5n, '8:tea', 0);
  expect(await voters('8:tea')).toEqual([6]);
});

test('a sweep visits every actor once, a batch at a time', async () => {
  const ids = Array.from({ length: 120 }, (_, at) => BigInt(at + 1));
  await index(...(await Promise.all(ids.map((id) => vote(id, '7:tea')))));
  const batches = [];
  for (let after = null; after !== null || batches.length === 0;) {
    const batch = [];
    after = await sweepActors(VOTES, app.platform, { target: '7:tea', after }, async ({ actor }) =>
      batch.push(BigInt(actor)),
    );
    batches.push(batch);
  }
  expect([batches.map((batch) => batch.length), batches.flat()]).toEqual([[50, 50, 20], ids]);
});

test('the audits find and mend a missing row, a stray row and a wrong count', async () => {
  const [owner, voter] = await app.signUpAll('owner', 'voter');
  const ids = [owner.rowId, voter.rowId].toSorted((a, b) => (a < b ? -1 : 1));
  const audit = async (repair) => [
    ...(await defineIndexAudit(VOTES)(app.platform, ids, repair)),
    ...(await defineCountAudit(VOTES)(app.platform, ids, repair)),
  ];
  const [tea, coffee] = ['tea', 'coffee'].map((poll) => `${owner.rowId}:${poll}`);
  await vote(voter.rowId, tea);
  await app.sql(`INSERT INTO voters VALUES ($1, 'coffee', 77, 1, now(), 1)`, owner.rowId);
  await app.sql(`INSERT INTO voter_counts VALUES ($1, 'coffee', 0, 5)`, owner.rowId);
  expect((await audit(true)).map(({ kind }) => kind)).toEqual(['voter-index', 'voter-index', 'voter-count']);
  expect([await audit(false), await count(tea), await count(coffee)]).toEqual([[], 1, 0]);
});
