// Hosting providers write their addresses for psql. The `pg` package reads some of its settings otherwise, and ignores others.
import { existsSync } from 'node:fs';
import type pg from 'pg';
import { UsageError } from '../errors/errors.ts';
import { clientThatAllows, METHODS, type Method } from './sign-in-methods.ts';

export type Way = pg.ClientConfig & { enableChannelBinding: boolean; Client: typeof pg.Client };

/** The variables that psql reads where the address is silent. */
const VARIABLES = {
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  channel_binding: 'PGCHANNELBINDING',
  require_auth: 'PGREQUIREAUTH',
};

/** Checks that psql would make and `pg` cannot. Connecting without them would be less safe than the operator believes. */
const UNSUPPORTED =
  /^(sslcrl|sslcrldir|requirepeer)=.|^gssencmode=require$|^ssl_min_protocol_version=TLSv1\.3$/i;

type Settings = Record<string, string | undefined>;

/** psql does without a file that its variable names and that is not there. */
function fromVariables(): Settings {
  const isUsable = (name: string, value: string): boolean =>
    !/^ssl\w*(cert|key)$/.test(name) || value === 'system' || existsSync(value);
  const pairs = Object.entries(VARIABLES).map(
    ([name, variable]) => [name, process.env[variable] ?? ''] as const,
  );
  return Object.fromEntries(pairs.filter(([name, value]) => value !== '' && isUsable(name, value)));
}

function settingsIn(query: string | undefined): Settings {
  const given = [...new URLSearchParams(query)];
  const unsupported = given.find((pair) => UNSUPPORTED.test(pair.join('=')));
  if (unsupported)
    throw new UsageError(`Fanline cannot honour ${unsupported[0]} in a Postgres address; take it out`);
  return Object.fromEntries(given);
}

/** The ways of signing in that the server may ask for. */
function allowedMethods({ channel_binding: binding = 'prefer', require_auth: listed }: Settings): Method[] {
  if (!['require', 'prefer', 'disable'].includes(binding))
    throw new UsageError('channel_binding in a Postgres address must be require, prefer or disable');
  const names = listed ? listed.split(',') : [];
  const unknown = names.find((name) => !/^!?(none|password|md5|scram-sha-256|gss|sspi|oauth)$/.test(name));
  if (unknown !== undefined)
    throw new UsageError(`require_auth in a Postgres address has the unknown method "${unknown}"`);
  const isDenial = names.every((name) => name.startsWith('!'));
  return METHODS.filter((method) => {
    const name = method.replace(/-plus$/, '');
    const isListed = isDenial ? !names.includes(`!${name}`) : names.includes(name);
    return isListed && (binding !== 'require' || method === 'scram-sha-256-plus');
  });
}

/** The ways to connect that the address allows, to be tried in order. */
export function waysToConnect(address: string): [Way, Way?] {
  const [, base = '', query] = /^([^?]*)\??(.*)$/s.exec(address) ?? [];
  const given = settingsIn(query);
  const settings = { ...fromVariables(), ...given };
  const Client = clientThatAllows(allowedMethods(settings));
  const way = (changes: Settings): Way => {
    const params = Object.entries({ ...settings, ...changes }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
    );
    const enableChannelBinding = changes.sslmode !== 'disable' && settings.channel_binding !== 'disable';
    return { connectionString: `${base}?${params.join('&')}`, enableChannelBinding, Client };
  };
  const { sslrootcert: authority, sslnegotiation, host = new URL(base).host } = settings;
  const asksForTls =
    (given.sslrootcert ?? given.sslcert ?? given.ssl) !== undefined || sslnegotiation === 'direct';
  const mode = settings.sslmode ?? (asksForTls ? undefined : 'prefer');
  // As in psql, this checks the certificate's authority if `sslrootcert` names one, and otherwise only encrypts.
  const encrypted = way({ sslmode: 'require', uselibpqcompat: 'true' });
  const plain = way({ sslmode: 'disable', sslrootcert: undefined });
  const isUnixSocket = /^(\/|%2f)/i.test(host);
  if (mode === 'disable' || isUnixSocket) return [plain];
  if (authority === 'system') return [way({ sslrootcert: undefined, sslmode: 'verify-full' })];
  if (mode === 'require' || (mode === 'verify-ca' && authority)) return [encrypted];
  if (mode === 'prefer') return [encrypted, plain];
  if (mode === 'allow') return [plain, encrypted];
  return [way({})];
}

/** Whether a server has refused a connection for being encrypted, or for not being so. */
export const mayTakeOtherWay = (error: unknown): boolean =>
  /does not support SSL|pg_hba\.conf|SSL required/.test(String(error));
