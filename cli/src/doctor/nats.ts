import { Bus, LANES, type Runtime } from '@fanline/platform';
import { faultFrom, ok, type Finding } from './finding.ts';

const REMEDIES: [RegExp, string][] = [
  [
    /insufficient (storage )?resources|exceeds account limit/i,
    'set NATS_MAX_BYTES to what the account has left',
  ],
  [/: tls$/, 'the server has no TLS; start NATS_URL with nats://'],
  [/replicas/i, 'set NATS_REPLICAS to no more than the nodes of the cluster'],
  [
    /maximum (number of )?(consumers|streams)/i,
    `allow the account one more stream, with ${LANES.length} consumers`,
  ],
  [/Authorization Violation/, 'check the credentials in NATS_URL or NATS_CREDS_FILE'],
];

/** Creates the stream and its consumers, as the first worker would, since nothing else shows that the account may. */
export async function checkNats(runtime: Runtime): Promise<Finding[]> {
  const bus = new Bus(runtime);
  try {
    await bus.attempted;
    await bus.requireJetStream();
    for (const lane of LANES) await bus.declare(lane);
    return [ok(`JetStream answers, and has the stream ${runtime.config.STORE_PREFIX}`)];
  } catch (error) {
    return [faultFrom(error, REMEDIES)];
  } finally {
    await bus.close();
  }
}
