import type pg from 'pg';

/**
 * The ways to connect that the address allows, to be tried in order. The `pg` package reads every `sslmode` but
 * `disable` as `verify-full`, while hosting providers write their addresses for libpq.
 */
export function waysToConnect(address: string): pg.ClientConfig[] {
  const [, base, query] = /^([^?]*)\??(.*)$/s.exec(address) ?? [];
  const given = new URLSearchParams(query);
  const way = (changes: Record<string, string | null>): pg.ClientConfig => {
    const params = Object.entries({ ...Object.fromEntries(given), ...changes }).flatMap(([name, value]) =>
      value === null ? [] : `${name}=${encodeURIComponent(value)}`,
    );
    return { connectionString: `${base}?${params.join('&')}` };
  };
  const [mode, authority] = [given.get('sslmode'), given.get('sslrootcert')];
  if (authority === 'system') return [way({ sslrootcert: null, sslmode: 'verify-full' })];
  // As in libpq, this checks the certificate's authority if `sslrootcert` names one, and otherwise only encrypts.
  const encrypted = way({ sslmode: 'require', uselibpqcompat: 'true' });
  const plain = way({ sslmode: 'disable' });
  if (mode === 'require' || (mode === 'verify-ca' && authority)) return [encrypted];
  if (mode === 'prefer') return [encrypted, plain];
  if (mode === 'allow') return [plain, encrypted];
  return [{ connectionString: address }];
}

/** Whether a server has refused a connection for being encrypted, or for not being so. */
export const mayTakeOtherWay = (error: unknown): boolean =>
  /does not support SSL|pg_hba\.conf|SSL required/.test(String(error));
