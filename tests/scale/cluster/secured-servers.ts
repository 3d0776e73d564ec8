import { appendFile, chown, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withConnection } from '@fanline/platform';
import { execa } from 'execa';
import { expect } from 'vitest';
import { readConfig } from '../../../cli/src/config.ts';
import { prepareNats, preparePostgres, prepareRedis } from '../../../cli/src/local/servers.ts';
import { fanline } from '../../support/launch.ts';
import { serverOptions } from '../../support/servers.ts';
import { portOf } from '../../support/switch.ts';

// With characters that a URL must escape.
const PASSWORD = 'hush@:/,%word';

/** Gives a Postgres that has not started a certificate for localhost, which signs itself. */
export async function addCertificate(postgres, root) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(root, name));
  const request =
    'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  await execa('openssl', [...request.split(' '), '-out', cert, '-keyout', key]);
  const { uid, gid } = await stat(postgres.spec.folder);
  await chown(key, uid, gid);
  await appendFile(
    join(postgres.spec.folder, 'postgresql.conf'),
    `ssl = on\nssl_cert_file = '${cert}'\nssl_key_file = '${key}'\n`,
  );
  return { cert, key };
}

/** The three stores, taking TLS connections only, with a certificate that signs itself. The database is migrated. */
export async function startSecuredServers() {
  const options = { ...(await serverOptions()), password: 'hush' };
  const [postgres, redis, nats] = await Promise.all(
    [preparePostgres, prepareRedis, prepareNats].map((prepare) => prepare(options)),
  );
  const { cert, key } = await addCertificate(postgres, options.root);
  await writeFile(
    `${redis.spec.folder}.conf`,
    `bind 127.0.0.1\nport 0\ntls-port ${portOf(redis)}\ntls-cert-file ${cert}\ntls-key-file ${key}
    tls-auth-clients no\nsave ""\nuser default off\nuser fanline on >${PASSWORD} ~fanline:* +@all -@admin\n`,
  );
  await writeFile(
    `${nats.spec.folder}.conf`,
    `listen: "127.0.0.1:${portOf(nats)}"\njetstream: enabled\ntls { cert_file: "${cert}", key_file: "${key}" }
    authorization { user: fanline, password: "${PASSWORD}" }\n`,
  );
  await Promise.all([postgres.start(), redis.start(), nats.start()]);
  await withConnection(readConfig({ DATABASE_URL: postgres.spec.url }), async (client) => {
    await writeFile(
      join(postgres.spec.folder, 'pg_hba.conf'),
      'hostssl all all 127.0.0.1/32 scram-sha-256\n',
    );
    await client.query(`ALTER ROLE fanline PASSWORD '${PASSWORD}'; SELECT pg_reload_conf()`);
  });

  const at = (server) => `fanline:${encodeURIComponent(PASSWORD)}@localhost:${portOf(server)}`;
  const settings = {
    DATABASE_URL: `postgres://${at(postgres)}/postgres?sslmode=verify-full`,
    REDIS_URL: `rediss://${at(redis)}`,
    NATS_URL: `tls://${at(nats)}`,
    NODE_EXTRA_CA_CERTS: cert,
  };
  expect(await fanline(['migrate'], settings)).toMatchObject({ exitCode: 0, stderr: '' });
  return {
    settings,
    cert,
    async stop() {
      await Promise.all([postgres, redis, nats].map((server) => server.stop()));
      await rm(options.root, { recursive: true, force: true });
    },
  };
}
