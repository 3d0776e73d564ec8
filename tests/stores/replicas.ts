import { expect, onTestFinished } from 'vitest';
import { until } from '../support/launch.ts';
import { sqlOn } from '../support/standby.ts';

export const readsOn = (server) => `fanline_reads_by_server_total{server="${server}"}`;

/** Reads until the replica with this number serves one. Apollo Gateway would answer `{ __typename }` without any server. */
export const untilServedBy = (app, number = 1) =>
  until(async () => (await app.growth(readsOn(number), () => app.signedOut.ask('{ me { id } }'))) > 0);

export async function readerAndAuthor(app) {
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  const post = await author.post('first');
  await app.drain();
  await reader.feed();
  return { reader, author, post };
}

export async function setOn(server, name, value) {
  await sqlOn(server, `ALTER SYSTEM SET ${name} = '${value}'`);
  await sqlOn(server, 'SELECT pg_reload_conf()');
  await expect.poll(() => sqlOn(server, `SELECT current_setting('${name}') AS value`)).toEqual([{ value }]);
}

export async function pauseReplay(replica) {
  await sqlOn(replica, 'SELECT pg_wal_replay_pause()');
  onTestFinished(() => sqlOn(replica, 'SELECT pg_wal_replay_resume()').catch(() => {}));
  await expect
    .poll(() => sqlOn(replica, 'SELECT pg_get_wal_replay_pause_state() AS is'))
    .toEqual([{ is: 'paused' }]);
}
