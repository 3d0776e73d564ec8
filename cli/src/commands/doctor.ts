import { loadRanker } from '@fanline/feed';
import { loadPlugins } from '@fanline/gateway';
import { createRuntime } from '@fanline/platform';
import { checkCheckUrl } from '../doctor/check.ts';
import { faultFrom, ok, type Finding } from '../doctor/finding.ts';
import { checkNats } from '../doctor/nats.ts';
import { checkPostgres } from '../doctor/postgres.ts';
import { checkPrefix } from '../doctor/prefix.ts';
import { checkRedis } from '../doctor/redis.ts';
import { checkReplicas } from '../doctor/replicas.ts';
import { checkSignIn } from '../doctor/sign-in.ts';
import { checkSubgraphs } from '../doctor/subgraphs.ts';
import { commandConfig } from '../local/running.ts';

export async function doctor({ token }: { token?: string }): Promise<void> {
  const runtime = createRuntime({ ...commandConfig(), LOG_LEVEL: 'silent' });
  const checks: Record<string, () => Promise<Finding[]>> = {
    Postgres: () => checkPostgres(runtime),
    Replicas: () => checkReplicas(runtime),
    Redis: () => checkRedis(runtime),
    NATS: () => checkNats(runtime),
    Prefix: () => checkPrefix(runtime),
    'Sign-in': () => checkSignIn(runtime, token),
    Subgraphs: () => checkSubgraphs(runtime),
    Check: () => checkCheckUrl(runtime),
    Ranker: () => loadRanker(runtime).then(() => (runtime.config.RANKER ? [ok('RANKER loads')] : [])),
    Plugins: () =>
      loadPlugins(runtime).then(() => (runtime.config.APOLLO_PLUGINS ? [ok('APOLLO_PLUGINS loads')] : [])),
  };
  let faults = 0;
  for (const [part, check] of Object.entries(checks)) {
    for (const { level, text } of await check().catch((error: unknown) => [faultFrom(error)])) {
      console.log(`${level.padEnd(6)}  ${part.padEnd(9)}  ${text}`);
      if (level === 'fault') faults++;
    }
  }
  console.log(faults === 0 ? '\nNo faults.' : `\n${faults} ${faults === 1 ? 'fault' : 'faults'} to mend.`);
  if (faults > 0) process.exitCode = 1;
}
