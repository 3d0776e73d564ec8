import type { IncomingMessage } from 'node:http';
import proxyAddr from '@fastify/proxy-addr';

// Some proxies, such as Azure's, write 203.0.113.7:51234 or [2001:db8::7]:51234.
const withoutPort = (hop: string): string => hop.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');

/** Makes the function that finds a request's client: the nearest hop that is not a trusted proxy. */
export function clientAddressBehind(proxies: string[]): (request: IncomingMessage) => string {
  const isTrusted = proxyAddr.compile(proxies);
  return ({ socket, headers }) => {
    const hops = headers['x-forwarded-for']?.toString().split(',').map(withoutPort);
    return proxyAddr(
      { socket, headers: { 'x-forwarded-for': hops?.join() } } as unknown as IncomingMessage,
      isTrusted,
    );
  };
}
