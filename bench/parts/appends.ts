// The rate at which one event log takes events. Workers prepare their batches side by side, and append them one at a time.
import { hash } from 'node:crypto';
import { toJson, type Event } from '@fanline/platform';
import { EVENTS_IN_A_BATCH } from '../../platform/src/events/publish.ts';
import { appendRows, appendToLog } from '../../subgraphs/activity/src/log/append.ts';
import { keepBusy, secondsOf } from '../load.ts';
import type { Scene } from '../scene.ts';
import { accountId, addAccounts } from '../spaces/large-data.ts';

const WORKERS = 4;
const STRETCHES = 4;
const SMALL_BATCH = 20;

export async function appends({ rig, report, size }: Scene): Promise<void> {
  const site = await rig.site('appends');
  await addAccounts(site, size.accounts);
  await site.sql('ANALYZE');
  let made = 0;
  const someone = (): bigint => accountId(Math.floor(Math.random() * size.accounts));

  async function rateOf<Batch>(
    [events, inABatch]: [number, number],
    make: (length: number) => Batch,
    append: (batch: Batch) => Promise<unknown>,
  ): Promise<number> {
    const batches = Array.from({ length: events / inABatch }, () => make(inABatch));
    const work = (turn: number): Promise<unknown> => append(batches[turn] as Batch);
    return events / (await secondsOf(() => keepBusy(work, (turn) => turn < batches.length, WORKERS)));
  }

  const reaction = (): object => ({
    id: `e${hash('sha256', String(made++), 'base64url').slice(0, 22)}`,
    type: 'reaction.added',
    occurred_at: new Date(),
    version: 1,
    user_id: someone(),
    target_id: someone(),
    post_id: `p${someone()}_${someone()}`,
    detail: 'like',
    is_bulk: false,
    user_subject: 'a-subject-of-usual-length',
    target_subject: 'another-one-of-that-length',
  });
  const appendPrepared = (events: number, inABatch: number): Promise<number> =>
    rateOf(
      [events, inABatch],
      (length) => toJson(Array.from({ length }, reaction)),
      (rows) => appendRows(site.platform, rows),
    );
  const rates: number[] = [];
  while (rates.length < STRETCHES) rates.push(await appendPrepared(size.followers / 2, EVENTS_IN_A_BATCH));
  report.add(
    `Appends to one log, in prepared batches of ${EVENTS_IN_A_BATCH}, up to ${made.toLocaleString('en')} events`,
    `# a second in the first quarter, # in the last; # in batches of ${SMALL_BATCH}`,
    [Number(rates[0]), Number(rates.at(-1)), await appendPrepared(size.followers / 10, SMALL_BATCH)],
    { words: "the capacity plan's 44,000 a second", isMet: Number(rates.at(-1)) >= 44_000 },
  );

  const notification = (): Event => ({
    kind: 'inbox.added',
    userId: someone(),
    data: { key: `2_${someone()}__`, actor: String(someone()), ring: String(made++) },
    lane: 'graph',
    createdAt: new Date(),
    ageMs: 0,
    position: null,
  });
  report.add('The same from one worker process, which also reads the subjects', '# a second', [
    await rateOf(
      [size.followers / 5, EVENTS_IN_A_BATCH],
      (length) => Array.from({ length }, notification),
      (events) => appendToLog.handle(site.platform, events),
    ),
  ]);
}
