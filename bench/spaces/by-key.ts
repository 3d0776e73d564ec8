import { doesNotMatch } from 'node:assert';
import { ranks } from '../data.ts';
import { send } from '../load.ts';
import { pick, warmUp, type Scene, type Side } from '../scene.ts';
import type { Server } from '../site.ts';
import { inTurns, type Contender } from '../turns.ts';
import { addAccounts, addSpaces, FEW, READERS, spaceKey } from './large-data.ts';

const KEYS_ASKED = 20;

/** The keys go round all the spaces. So the memory has all of the few, and next to none of the many. */
export async function byKey({ rig, report, size }: Scene, large: Side): Promise<void> {
  const site = await rig.site('few_spaces');
  await Promise.all([addAccounts(site, READERS), addSpaces(site, FEW)]);
  await site.sql('VACUUM ANALYZE');
  const small = { site, tokens: await site.tokens(ranks(READERS)) };
  const query = `query ($keys: [String!]!) {
    spacesByKey(keys: $keys) { id key name memberCount postCount membership { state canPost } } }`;

  for (const [when, settings] of Object.entries({ '': {}, ' with `MEMORY_MB=0`': { MEMORY_MB: '0' } })) {
    const servers = await Promise.all([large.site.withoutWorker(settings), site.withoutWorker(settings)]);
    const lookingUp = ({ port, pids }: Server, tokens: string[], spaces: number): Contender => {
      let asked = 0;
      const nextKey = (): string => spaceKey((asked++ * 7919) % spaces);
      async function operation(turn: number): Promise<void> {
        const variables = { keys: Array.from({ length: KEYS_ASKED }, nextKey) };
        doesNotMatch(await send(port, pick(tokens, turn), JSON.stringify({ query, variables })), /null/);
      }
      return { pids, operation };
    };
    const contenders = {
      many: lookingUp(servers[0], large.tokens, size.followers),
      few: lookingUp(servers[1], small.tokens, FEW),
    };
    await warmUp(Object.values(contenders), READERS);
    const { many, few } = await inTurns(contenders, size.seconds / 6, 6);
    const work = `\`spacesByKey\` of ${KEYS_ASKED} among ${size.followers.toLocaleString('en')} spaces${when}, beside among ${FEW}`;
    report.within(work, 'CPU ms', many.cpuMs, few.cpuMs, 1.5);
    await Promise.all(servers.map((server) => server.stop()));
  }
}
