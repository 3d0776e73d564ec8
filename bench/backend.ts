import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';

export const WEBHOOK_SECRET = randomBytes(32).toString('base64');

/** An app's backend. It runs in the benchmark's own process, whose CPU is never counted. */
export async function startBackend(answer: RequestListener): Promise<{ url: string; listener: Server }> {
  const listener = createServer(answer);
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}/`, listener };
}
