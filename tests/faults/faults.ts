// Each fault breaks something, lets clients go on through `meanwhile`, and leaves every process running again.
import { rm } from 'node:fs/promises';
import { pause, withConnection } from '@fanline/platform';
import { execa } from 'execa';
import { expect } from 'vitest';
import { beside, findProgram } from '../../cli/src/local/programs.ts';
import { setOn } from '../stores/replicas.ts';
import { Client } from '../support/client.ts';
import { until } from '../support/launch.ts';
import { sqlOn } from '../support/standby.ts';
import { portOf } from '../support/switch.ts';
import { askRedis, restartPostgres } from './system.ts';

const COMMIT_GATE = 42;

/** While the gate is held, every fifth event's transaction waits just before its commit, and later ones pass it. */
export const LATE_COMMIT_TRIGGER = `
  CREATE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN PERFORM pg_advisory_xact_lock_shared(${COMMIT_GATE}); RETURN NULL; END $$;
  CREATE CONSTRAINT TRIGGER late_commit AFTER INSERT ON outbox DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.id % 5 = 0) EXECUTE FUNCTION wait_at_gate()`;

async function killAndRestart(processes, meanwhile, settings) {
  await Promise.all(processes.map((process) => process.stop('SIGKILL')));
  await meanwhile();
  await Promise.all(processes.map((process) => process.start(settings)));
}

const wipe = (server) => rm(server.spec.folder, { recursive: true, force: true });

/** A post outside the model's worlds, which both servers have in memory. */
async function probeOn(system) {
  const author = await system.attempt(() => system.signUp('probe'));
  const post = await system.attempt(() => author.post('old'));
  const on = ({ url }) => new Client(`${url}/graphql`, author.headers);
  async function expectEverywhere(text) {
    for (const server of Object.values(system.services))
      expect(await system.attempt(() => on(server).viewPost(post))).toEqual({ text });
  }
  await expectEverywhere('old');
  return {
    expectEverywhere,
    edit: (server, text) => system.attempt(() => on(server).updatePost(post, { text })),
  };
}

export const FAULTS = {
  'a worker is killed': ({ workers }, meanwhile, random) =>
    killAndRestart([workers[Math.floor(random() * 2)]], meanwhile),

  'the whole service is killed': ({ processes }) => killAndRestart(processes, () => {}),

  async 'Postgres is killed'({ servers: { postgres } }) {
    await postgres.stop('SIGKILL');
    await restartPostgres(postgres);
  },

  async 'a server is paused'(system, meanwhile, random) {
    const [paused, other] = Object.values(system.services).toSorted(() => random() - 0.5);
    const probe = await probeOn(system);
    paused.signal('SIGSTOP');
    try {
      await probe.edit(other, 'new');
      // The clients that are waiting for the paused server do nothing more.
      await Promise.race([meanwhile(), pause(1000)]);
    } finally {
      paused.signal('SIGCONT');
    }
    await probe.expectEverywhere('new');
  },

  // The servers keep their connections, and have rows in memory that the database has never had.
  'Postgres is restored from a dump': (system) =>
    system.withClientsHeld(async () => {
      const probe = await probeOn(system);
      await Promise.all(system.workers.map((worker) => worker.stop()));
      const postgres = await findProgram('Postgres', () => {});
      const run = (program, args, input) =>
        execa(beside(postgres, program).path, [...args, system.config.DATABASE_URL], {
          input,
          env: postgres.env,
        });
      const { stdout: dump } = await run('pg_dump', ['--clean', '--schema=fanline']);
      await probe.edit(system.services.gateway, 'lost');
      await probe.expectEverywhere('lost');
      await run('psql', ['--single-transaction', '--set=ON_ERROR_STOP=1'], dump);
      await probe.expectEverywhere('old');
      await Promise.all(system.workers.map((worker) => worker.start()));
    }),

  async 'the replica is killed'({ replica }, meanwhile) {
    await replica.stop('SIGKILL');
    await meanwhile();
    await restartPostgres(replica);
  },

  async 'the replica lags'({ replica }, meanwhile) {
    // This is about as long as a query waits for a replica, so some are served by it and some are not.
    await setOn(replica, 'recovery_min_apply_delay', '4ms');
    await meanwhile();
    await sqlOn(replica, 'SELECT pg_wal_replay_pause()');
    await meanwhile();
    await sqlOn(replica, 'SELECT pg_wal_replay_resume()');
    await setOn(replica, 'recovery_min_apply_delay', '0');
  },

  async 'Redis is killed'({ redis }, meanwhile) {
    await redis.stop('SIGKILL');
    await meanwhile();
    await redis.start();
  },

  async 'Redis is paused'({ redis }, meanwhile) {
    redis.signal('SIGSTOP');
    await meanwhile();
    redis.signal('SIGCONT');
  },

  'Redis is flushed': ({ redis }) => askRedis(redis, 'FLUSHALL'),

  async 'Redis refuses writes'({ redis }, meanwhile, random) {
    const [setting, value] = random() < 0.5 ? ['min-replicas-to-write', 5] : ['maxmemory', 1];
    await askRedis(redis, 'CONFIG', 'SET', 'maxmemory-policy', 'noeviction', setting, value);
    await meanwhile();
    await askRedis(redis, 'CONFIG', 'SET', setting, 0);
  },

  async 'Redis evicts keys'({ redis }, meanwhile) {
    const used = Number(/used_memory:(\d+)/.exec(await askRedis(redis, 'INFO', 'memory'))[1]);
    const evicted = async () => /evicted_keys:(\d+)/.exec(await askRedis(redis, 'INFO', 'stats'))[1];
    const before = await evicted();
    let limit = used;
    await until(async () => {
      await askRedis(
        redis,
        'CONFIG',
        'SET',
        'maxmemory-policy',
        'allkeys-random',
        'maxmemory',
        Math.max(1, (limit -= 10_000)),
      );
      return (await evicted()) !== before || (await askRedis(redis, 'DBSIZE')) === 0;
    });
    await meanwhile();
    await askRedis(redis, 'CONFIG', 'SET', 'maxmemory', 0);
  },

  async 'Redis is restored from an older snapshot'({ redis }, meanwhile) {
    await askRedis(redis, 'SAVE');
    await meanwhile();
    await redis.stop('SIGKILL');
    await redis.start();
  },

  async 'Redis fails over to a replica that is behind'(system, meanwhile) {
    const { redis, spareRedis } = system;
    await askRedis(redis, 'CONFIG', 'SET', 'repl-diskless-sync-delay', 0);
    await askRedis(spareRedis, 'REPLICAOF', '127.0.0.1', portOf(redis));
    await until(async () =>
      (await askRedis(spareRedis, 'INFO', 'replication')).includes('master_link_status:up'),
    );
    await askRedis(spareRedis, 'REPLICAOF', 'NO', 'ONE');
    await meanwhile();
    [system.redis, system.spareRedis] = [spareRedis, redis];
    await redis.stop('SIGKILL');
    system.redisSwitch.cut();
    await redis.start();
  },

  async 'NATS is killed'({ servers: { nats } }, meanwhile) {
    await nats.stop('SIGKILL');
    await meanwhile();
    await nats.start();
  },

  async 'NATS is wiped'({ servers: { nats } }, meanwhile) {
    await nats.stop('SIGKILL');
    await wipe(nats);
    await meanwhile();
    await nats.start();
  },

  async 'events are reordered, and repeated later'(system, meanwhile) {
    const { workers, servers } = system;
    for (const worker of workers) worker.signal('SIGSTOP');
    await meanwhile();
    // With the stream gone, the relay alone decides the order: by due time, which is shuffled here.
    await servers.nats.stop('SIGKILL');
    await wipe(servers.nats);
    const held = await system.sql(`UPDATE outbox SET due_at = now() - random() * interval '10 s'
      WHERE id IN (SELECT id FROM outbox FOR UPDATE SKIP LOCKED) RETURNING *`);
    await servers.nats.start();
    for (const worker of workers) worker.signal('SIGCONT');
    await meanwhile();
    await system.sql(
      `INSERT INTO outbox (user_id, kind, lane, payload, subscriber, position, created_at, due_at)
      SELECT user_id, kind, lane, payload, subscriber, position, created_at, now() - random() * interval '10 s'
      FROM json_populate_recordset(NULL::outbox, $1)`,
      JSON.stringify(held),
    );
  },

  async 'the receiver fails'({ receiver }, meanwhile, random) {
    const [usual, before] = [receiver.answer, receiver.requests.length];
    // It answers with an error, hangs up, or hangs.
    const failures = [() => 500, () => 503, () => 400, (_, response) => void response.destroy(), () => {}];
    receiver.answer = failures[Math.floor(random() * failures.length)];
    await meanwhile();
    await until(() => receiver.requests.length > before);
    receiver.answer = usual;
  },

  'commits are late': (system) =>
    withConnection(system.config, async (client) => {
      await client.query(`SELECT pg_advisory_lock(${COMMIT_GATE})`);
      await until(
        async () =>
          (await system.sql(`SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted`)).length >= 2,
      );
    }),

  async 'the threshold moves'(system, _meanwhile, random) {
    system.threshold =
      (system.threshold ?? 4) > 3 ? 1 + Math.floor(random() * 3) : 4 + Math.floor(random() * 3);
    for (const worker of system.workers) {
      await worker.stop();
      await worker.start({ FANOUT_THRESHOLD: String(system.threshold) });
    }
  },

  async 'the clock steps back'({ services, processes }, meanwhile) {
    for (const process of processes) process.signal('SIGUSR2');
    await meanwhile();
    // A process that starts on the earlier clock writes posts that belong in the middle of timelines.
    await killAndRestart([services.gateway], () => {}, { CLOCK_BEHIND_MS: '4000' });
  },
};
