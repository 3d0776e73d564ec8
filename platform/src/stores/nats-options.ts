import { readFileSync } from 'node:fs';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { credsAuthenticator, type ConnectionOptions, type TlsOptions } from 'nats';
import { required, type Config } from '../settings/config.ts';
import { messageOf, UsageError } from '../errors/errors.ts';
import { hostOf } from './host.ts';

export const ANSWER_MS = 2000;

/** The client reads no credentials from an address. */
function credentialsOf(url: URL | undefined, { NATS_CREDS_FILE: file }: Config): ConnectionOptions {
  if (file) {
    // It is read for each connection, so a renewed file needs no restart.
    const authenticator = credsAuthenticator(() => readFileSync(file));
    try {
      authenticator();
    } catch (error) {
      throw new UsageError(`NATS_CREDS_FILE must be a user's credentials file (${messageOf(error)})`);
    }
    return { authenticator };
  }
  const user = decodeURIComponent(url?.username ?? '');
  const pass = decodeURIComponent(url?.password ?? '');
  return pass ? { user, pass } : user ? { token: user } : {};
}

/**
 * The client gives Node no name for a server that is listed by IP address, and Node then checks the certificate against
 * "localhost". Such a certificate is checked against the listed addresses instead.
 */
function tlsFor(urls: URL[]): TlsOptions {
  const hosts = urls.map(hostOf);
  const check = (name: string, certificate: PeerCertificate): Error | undefined => {
    // A server on a loopback address may have a certificate for localhost.
    const isLocal = hosts.some((host) => /^(127\.|::1$)/.test(host));
    const names = name === 'localhost' ? [...hosts, ...(isLocal ? [name] : [])] : [name];
    const faults = names.map((candidate) => checkServerIdentity(candidate, certificate));
    return faults.includes(undefined) ? undefined : faults[0];
  };
  // The client passes options that its type does not list on to Node.
  return { checkServerIdentity: check } as TlsOptions;
}

export function connectionOptions(config: Config): ConnectionOptions {
  const urls = required(config, 'NATS_URL').map((address) => new URL(address));
  return {
    servers: urls.map((url) => url.host),
    ...credentialsOf(urls[0], config),
    ...(urls[0]?.protocol === 'tls:' && { tls: tlsFor(urls) }),
    name: 'fanline',
    // The bus handles the first connection, a lost one and a refused one in one loop, and buffers nothing.
    reconnect: false,
    timeout: ANSWER_MS,
    pingInterval: ANSWER_MS,
    noAsyncTraces: true,
  };
}
