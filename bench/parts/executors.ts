import { deepStrictEqual } from 'node:assert';
import { keepBusy, send } from '../load.ts';
import { asking, FEED, feedQuery, pick, warm, WARM_UP, type Scene } from '../scene.ts';
import type { Server } from '../site.ts';
import { inTurns, type Contender } from '../turns.ts';

async function samePage({ fanline, tokens, report, size }: Scene, gateway: Server): Promise<void> {
  const ours = { usual: asking(fanline, tokens), gateway: asking(gateway, tokens) };
  for (const { operation } of Object.values(ours)) await keepBusy(operation, (turn) => turn < WARM_UP);
  const costs = await inTurns(ours, size.seconds);
  report.add('Feed page', '# CPU ms', [costs.usual.cpuMs]);
  report.add('Feed page with `EXECUTOR=gateway`', '# CPU ms', [costs.gateway.cpuMs]);
}

/** It starts a process of its own, so that the other parts do not inherit caches full of these documents. */
async function differentDocuments({ site, tokens, report, size }: Scene, gateway: Server): Promise<void> {
  const usual = await site.withoutWorker();
  await warm(usual, tokens);
  await keepBusy(asking(usual, tokens).operation, (turn) => turn < WARM_UP);
  const aliasing = ({ port, pids }: Server): Contender => ({
    pids,
    operation: (turn) => send(port, pick(tokens, turn), feedQuery({ alias: `page${turn}` })),
  });
  const costs = await inTurns({ usual: aliasing(usual), gateway: aliasing(gateway) }, size.seconds);
  report.noDearer(
    'Feed pages whose documents all differ, beside `EXECUTOR=gateway`',
    'CPU ms',
    costs.usual.cpuMs,
    costs.gateway.cpuMs,
  );
  await usual.stop();
}

export async function executors(scene: Scene): Promise<void> {
  const { site, fanline, tokens } = scene;
  const gateway = await site.withoutWorker({ EXECUTOR: 'gateway' });
  const pageOf = async ({ port }: Server, turn: number): Promise<unknown> =>
    JSON.parse(await send(port, pick(tokens, turn), FEED)) as unknown;
  for (let turn = 0; turn < 100; turn++)
    deepStrictEqual(await pageOf(gateway, turn), await pageOf(fanline, turn));
  await warm(gateway, tokens);
  await samePage(scene, gateway);
  await differentDocuments(scene, gateway);
  await gateway.stop();
}
