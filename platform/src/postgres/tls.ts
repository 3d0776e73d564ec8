// Hosting providers write their addresses for psql. The `pg` package reads some of its settings otherwise, and ignores others.
import type pg from 'pg';
import { UsageError } from '../errors.ts';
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

function settingsIn(query: string | undefined): Settings {
  const fromVariables = Object.entries(VARIABLES).map(([name, variable]) => [
    name,
    process.env[variable] || undefined,
  ]);
  const given = [...new URLSearchParams(query)];
  const unsupported = given.find((pair) => UNSUPPORTED.test(pair.join('=')));
  if (unsupported)
    throw new UsageError(`Fanline cannot honour ${unsupported[0]} in a Postgres address; take it out`);
  return Object.fromEntries([...fromVariables, ...given]) as Settings;
}

/** The ways of signing in that the server may ask for. */
function allowedMethods({ channel_binding: binding = 'prefer', require_auth: listed }: Settings): Method[] {
  if (!['require', 'prefer', 'disable'].includes(binding))
    throw new UsageError('channel_binding in a Postgres address must be require, prefer or disable');
  const names = listed ? listed.split(',') : [];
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
  const settings = settingsIn(query);
  const Client = clientThatAllows(allowedMethods(settings));
  const way = (changes: Settings): Way => {
    const params = Object.entries({ ...settings, ...changes }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
    );
    const enableChannelBinding = changes.sslmode !== 'disable' && settings.channel_binding !== 'disable';
    return { connectionString: `${base}?${params.join('&')}`, enableChannelBinding, Client };
  };
  const { sslrootcert: authority, ssl, sslcert, sslnegotiation, host = new URL(base).host } = settings;
  const asksForTls = (authority ?? sslcert ?? ssl) !== undefined || sslnegotiation === 'direct';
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
