// How a store's name or address meets its certificate.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { askRedis } from '../../faults/system.ts';
import { settingsWith, startNats, startRedis } from '../../stores/own-servers.ts';
import { fanline, until } from '../../support/launch.ts';
import { folderWith } from '../../transfer/files.ts';

async function certificateFor(name) {
  const folder = await folderWith();
  const [cert, key] = ['cert.pem', 'key.pem'].map((file) => join(folder, file));
  const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=${name}`;
  await execa('openssl', [...request.split(' '), '-out', cert, '-keyout', key]);
  return { cert, key };
}

const faultsWith = async (changes) =>
  (await fanline(['doctor'], await settingsWith(changes))).stdout.match(/^fault .*/gm) ?? [];

test.for([
  ['IP:127.0.0.1', []],
  ['DNS:localhost', []],
  ['IP:127.0.0.9', [expect.stringContaining('certificate')]],
])('a NATS at an IP address, with a certificate for %s', async ([name, faults]) => {
  const { cert, key } = await certificateFor(name);
  const { port } = await startNats(`jetstream { STORE }\ntls { cert_file: "${cert}", key_file: "${key}" }`);
  expect(await faultsWith({ NATS_URL: `tls://127.0.0.1:${port}`, NODE_EXTRA_CA_CERTS: cert })).toEqual(
    faults,
  );
});

test.for(['off', 'on'])(
  'Redis is told its name on every connection, with REDIS_CLUSTER=%s',
  async (REDIS_CLUSTER) => {
    const { cert, key } = await certificateFor('DNS:localhost');
    const names = [];
    const proxy = createServer({ cert: await readFile(cert), key: await readFile(key) }, (client) => {
      names.push(client.servername);
      pipeline(client, connect(redis.port, '127.0.0.1'), client, () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const { port } = proxy.address();
    const asCluster = [
      'enabled yes',
      'announce-hostname localhost',
      `announce-port ${port}`,
      'preferred-endpoint-type hostname',
    ];
    const redis = await startRedis(REDIS_CLUSTER === 'on' ? asCluster.map((line) => `cluster-${line}`) : []);
    if (REDIS_CLUSTER === 'on') {
      await askRedis(redis, 'CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
      await until(async () => (await askRedis(redis, 'CLUSTER', 'INFO')).includes('cluster_state:ok'));
    }
    expect(
      await faultsWith({ REDIS_URL: `rediss://localhost:${port}`, REDIS_CLUSTER, NODE_EXTRA_CA_CERTS: cert }),
    ).toEqual([]);
    expect(new Set(names)).toEqual(new Set(['localhost']));
  },
);
