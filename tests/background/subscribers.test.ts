import { subscribersByKind, workOn, write } from '@fanline/platform';
import { afterEach, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';

const app = useApp({}, { workers: false });
afterEach(() => app.sql('DELETE FROM outbox'));

const rang = { name: 'bell.rang', lane: 'graph' };

const ring = (...notes) =>
  write(app.platform, async (_tx, emit) => notes.forEach((note) => emit(rang, 1n, { note })));

/** It notes the batches that it took, and fails on the notes in `refuses`. */
function listener(name, ...refuses) {
  return {
    name,
    kinds: [rang],
    refuses,
    batches: [],
    finished: [],
    async handle(_platform, events) {
      const notes = events.map(({ data }) => data.note);
      if (notes.some((note) => this.refuses.includes(note))) throw new Error(`${name} cannot`);
      this.batches.push(notes);
    },
    afterFinish(_platform, events) {
      this.finished.push(...events.map(({ data }) => data.note));
    },
  };
}

/** One attempt at everything in the outbox. Returns the rows that are left. */
async function attempt(subscribers, kinds = [rang]) {
  const keys = await app.sql('SELECT user_id AS "userId", id FROM outbox ORDER BY id');
  await workOn(app.platform, subscribersByKind(kinds, subscribers), keys);
  return app.sql(`SELECT payload->>'note' AS note, subscriber, last_error FROM outbox ORDER BY 1, 2`);
}

test('every subscriber gets the events as one batch, and the last to finish removes them', async () => {
  const both = [listener('first'), listener('second')];
  await ring('do', 're');
  expect(await attempt(both)).toEqual([]);
  expect(both.map(({ batches }) => batches)).toEqual([[['do', 're']], [['do', 're']]]);
});

test('a subscriber that fails gets that event again, and no other subscriber or event is repeated', async () => {
  const all = [listener('sound'), listener('early', 're'), listener('late', 're')];
  const [, early, late] = all;
  await ring('do', 're', 'mi');
  expect(await attempt(all)).toEqual([
    { note: 're', subscriber: 'early', last_error: 'early cannot' },
    { note: 're', subscriber: 'late', last_error: 'late cannot' },
  ]);
  early.refuses = [];
  expect(await attempt(all)).toEqual([{ note: 're', subscriber: 'late', last_error: 'late cannot' }]);
  late.refuses = [];
  expect(await attempt(all)).toEqual([]);
  for (const { batches, finished } of all)
    expect([batches.flat().toSorted(), finished.toSorted()]).toEqual(Array(2).fill(['do', 'mi', 're']));
});

test('an event with no subscriber is done, but one of a later release waits for a worker that knows it', async () => {
  await ring('do');
  expect(await attempt([], [])).toMatchObject([{ last_error: expect.stringContaining('older release') }]);
  expect(await attempt([])).toEqual([]);
});

test('a change that fails emits nothing', async () => {
  const change = write(app.platform, async (_tx, emit) => {
    emit(rang, 1n, { note: 'do' });
    throw new Error('refused');
  });
  await expect(change).rejects.toThrow('refused');
  expect(await app.sql('SELECT FROM outbox')).toEqual([]);
});
