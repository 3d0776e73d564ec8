import { pause } from '@fanline/platform';
import { startBackend, WEBHOOK_SECRET } from '../backend.ts';
import { residentMb } from '../cpu.ts';
import { atRate, latencies, percentile, secondsOf } from '../load.ts';
import { asking, warm, type Scene } from '../scene.ts';
import type { Server, Site } from '../site.ts';

const FEED_READS_PER_SECOND = 100;
const ROUNDS = 5;
const STEPS_OF_AN_OUTAGE = 20;

interface Receiver {
  answer: { status: number; afterMs: number };
  requests: number;
  accepted: Set<unknown>;
}

/** Appends generated events straight to the log, so that only their delivery is measured. */
const addEvents = (site: Site, count: number): Promise<unknown> =>
  site.sql(`INSERT INTO change_events (position, id, type, occurred_at, version, user_id, user_subject, target_id, target_subject)
    SELECT start + n, 'generated' || start + n, 'follow.started', now(), 1, n, 'someone' || n, n + 1, 'another' || n
    FROM generate_series(1, ${count}) AS n,
      (SELECT greatest(max(position), (extract(epoch FROM now()) * 1e6)::bigint) AS start FROM change_events) AS head`);

async function untilAccepted(receiver: Receiver, count: number): Promise<void> {
  for (const deadline = Date.now() + 600_000; receiver.accepted.size < count; await pause(20))
    if (Date.now() > deadline)
      throw new Error(`Only ${receiver.accepted.size} of ${count} events were delivered`);
  receiver.accepted.clear();
}

/** Stretches of feed reads with and without deliveries take turns, in the process that also delivers. */
async function slowReceiver(
  { site, report, size, tokens }: Scene,
  server: Server,
  receiver: Receiver,
): Promise<void> {
  receiver.answer = { status: 204, afterMs: 100 };
  const read = async (): Promise<number[]> =>
    latencies(await atRate(asking(server, tokens).operation, FEED_READS_PER_SECOND, size.seconds));
  const [calm, busy]: [number[], number[]] = [[], []];
  let delivered = 0;
  for (let round = 0; round < ROUNDS; round++) {
    calm.push(...(await read()));
    // More than the places in flight can take during the reads.
    const events = 700 * size.seconds;
    await addEvents(site, events);
    while (receiver.accepted.size === 0) await pause(5);
    const before = receiver.accepted.size;
    busy.push(...(await read()));
    delivered += receiver.accepted.size - before;
    await untilAccepted(receiver, events);
  }
  const [perSecond, during, without] = [
    delivered / ROUNDS / size.seconds,
    percentile(busy, 0.95),
    percentile(calm, 0.95),
  ];
  report.add(
    `Webhooks to a receiver that takes 100 ms, and ${FEED_READS_PER_SECOND} feed reads a second with them and without`,
    '# a second; p95 # against # ms: #×',
    [perSecond, during, without, during / without],
    { words: '300 a second, p95 within 1.5×', isMet: perSecond >= 300 && during <= 1.5 * without },
  );
}

async function outage({ site, report, size }: Scene, server: Server, receiver: Receiver): Promise<void> {
  const [events, memory] = [size.followers / 10, (): number => residentMb(Number(server.pids[0]))];
  Object.assign(receiver, { answer: { status: 503, afterMs: 0 }, requests: 0 });
  const before = memory();
  const downSeconds = await secondsOf(async () => {
    for (let step = 0; step < STEPS_OF_AN_OUTAGE; step++) {
      await addEvents(site, events / STEPS_OF_AN_OUTAGE);
      await pause(size.seconds * 2000);
    }
  });
  const [{ requests }, whileDown] = [receiver, memory()];
  receiver.answer = { status: 204, afterMs: 0 };
  const seconds = await secondsOf(() => untilAccepted(receiver, events));
  const after = memory();
  report.add(
    `The receiver down for ${events.toLocaleString('en')} events, then back`,
    '# requests in # s; all delivered in # s; # MB before, # MB at the end of the outage, # MB after',
    [requests, downSeconds, seconds, before, whileDown, after],
    {
      words: 'under 1 request a second, flat memory',
      isMet: requests < downSeconds && Math.max(whileDown, after) <= 1.1 * before,
    },
  );
}

export async function webhooks(scene: Scene): Promise<void> {
  const receiver: Receiver = { answer: { status: 204, afterMs: 0 }, requests: 0, accepted: new Set() };
  const { url, listener } = await startBackend((request, response) => {
    const { status, afterMs } = receiver.answer;
    receiver.requests++;
    request.resume();
    setTimeout(() => {
      if (status < 300) receiver.accepted.add(request.headers['webhook-id']);
      response.writeHead(status).end();
    }, afterMs);
  });
  const server = await scene.site.fanline({ WEBHOOK_URLS: url, WEBHOOK_SECRET });
  await warm(server, scene.tokens);
  await addEvents(scene.site, 5000).then(() => untilAccepted(receiver, 5000));
  await slowReceiver(scene, server, receiver);
  await outage(scene, server, receiver);
  await server.stop();
  listener.close();
}
