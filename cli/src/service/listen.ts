import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { UsageError } from '@fanline/platform';

function listenError(error: unknown, setting: string, host: string, port: number): UsageError {
  const { code } = error as NodeJS.ErrnoException;
  return new UsageError(
    code === 'EADDRINUSE'
      ? `Port ${port} is in use; choose another with ${setting}`
      : `Cannot listen on ${host}:${port} (${code}); check HOST and ${setting}`,
  );
}

/** Returns the address that clients on this machine use. */
export async function listen(server: Server, setting: string, host: string, port: number): Promise<string> {
  // The default backlog of 511 would make a burst of connections wait a second to be retried.
  await once(server.listen({ host, port, backlog: 4096 }), 'listening').catch((error: unknown) => {
    throw listenError(error, setting, host, port);
  });
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return `http://${name}:${(server.address() as AddressInfo).port}`;
}
