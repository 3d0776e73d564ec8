// A process's resident memory swings with its garbage, so a short run asks Node's inspector what is still in use.
import { once } from 'node:events';
import type { Environment } from '@fanline/platform';
import { WebSocket } from 'ws';

/** The setting that lets `liveHeapMb` ask a process on this port. */
export const inspectedAt = (port: number): Environment => ({
  NODE_OPTIONS: `--inspect=127.0.0.1:${port} --inspect-publish-uid=http`,
});

/** The heap after a full collection. */
export async function liveHeapMb(port: number): Promise<number> {
  const targets = await fetch(`http://127.0.0.1:${port}/json`);
  const [{ webSocketDebuggerUrl }] = (await targets.json()) as [{ webSocketDebuggerUrl: string }];
  const socket = new WebSocket(webSocketDebuggerUrl);
  await once(socket, 'open');
  async function call(method: string): Promise<unknown> {
    socket.send(JSON.stringify({ id: 1, method }));
    const [data] = (await once(socket, 'message')) as [Buffer];
    return JSON.parse(String(data));
  }
  await call('HeapProfiler.collectGarbage');
  const { result } = (await call('Runtime.getHeapUsage')) as { result: { usedSize: number } };
  socket.close();
  return result.usedSize / 2 ** 20;
}
