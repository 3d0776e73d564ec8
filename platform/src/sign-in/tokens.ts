import { hash, timingSafeEqual } from 'node:crypto';
import { errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from 'jose';
import { LRUCache } from 'lru-cache';
import type { Config } from '../config.ts';
import { Refusal, UsageError } from '../errors.ts';
import { textFault } from '../input.ts';
import type { Runtime } from '../telemetry.ts';
import { KEY_SET_MS, remoteKeySet } from './key-set.ts';
import { isStaffToken } from './staff.ts';

export const MAX_SUBJECT_LENGTH = 512;
const PUBLIC_KEY_ALGORITHMS = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
  'EdDSA',
];

/** The two headers that say who is calling; subgraphs get them unchanged. */
export interface Credentials {
  authorization?: string;
  'fanline-subject'?: string;
}

export interface Caller {
  subject: string | null;
  isStaff: boolean;
  /** The app's own backend, acting as itself or as a subject. */
  isService: boolean;
  expiresAt: number;
  credentials: Credentials;
}

export const SIGNED_OUT: Caller = {
  subject: null,
  isStaff: false,
  isService: false,
  expiresAt: Infinity,
  credentials: {},
};

export type Authenticate = (credentials: Credentials) => Promise<Caller>;

const refuse = (message: string): Refusal => new Refusal('UNAUTHENTICATED', message);

function checkSubject(subject: unknown, source: string): string {
  if (typeof subject !== 'string' || subject === '') throw refuse(`${source} is missing or not text`);
  const fault = textFault(subject, MAX_SUBJECT_LENGTH);
  if (fault) throw refuse(`${source} ${fault}`);
  return subject;
}

function decodeSubjectHeader(header: string): string {
  try {
    return decodeURIComponent(header);
  } catch {
    throw refuse('Fanline-Subject must be percent-encoded');
  }
}

/** Cognito's access tokens have no `aud`, and name the app in `client_id`. */
function checkAudience({ aud, client_id }: JWTPayload, { JWT_AUDIENCE }: Config): void {
  if (JWT_AUDIENCE && ![aud ?? client_id].flat().includes(JWT_AUDIENCE))
    throw refuse('The token was refused: unexpected "aud" claim value');
}

function keyFinder({ config: { JWT_SECRET, JWKS_URL }, log }: Runtime): JWTVerifyGetKey {
  // Imported once: given bytes, jose would import them for every token.
  const secret =
    JWT_SECRET &&
    crypto.subtle.importKey('raw', Buffer.from(JWT_SECRET), { name: 'HMAC', hash: 'SHA-256' }, false, [
      'verify',
    ]);
  const keySet = JWKS_URL && remoteKeySet(JWKS_URL, log);
  return async (header, token) => {
    if (secret && header.alg === 'HS256') return secret;
    if (!keySet) throw new errors.JWKSNoMatchingKey();
    return keySet(header, token);
  };
}

export function createAuthenticator(runtime: Runtime): Authenticate {
  const { config } = runtime;
  if (!config.JWT_SECRET && !config.JWKS_URL)
    throw new UsageError('Set JWT_SECRET or JWKS_URL, to check tokens with');
  const findKey = keyFinder(runtime);
  const options = {
    algorithms: [...(config.JWT_SECRET ? ['HS256'] : []), ...(config.JWKS_URL ? PUBLIC_KEY_ALGORITHMS : [])],
    issuer: config.JWT_ISSUER,
    clockTolerance: config.JWT_LEEWAY_SECONDS,
    requiredClaims: ['exp', 'sub'],
  };
  const serviceKey = config.SERVICE_KEY && hash('sha256', config.SERVICE_KEY, 'buffer');
  const checked = new LRUCache<string, Caller>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: (_caller, header) => header.length + 200,
    ttl: config.JWKS_URL ? KEY_SET_MS : 0,
  });

  return async ({ authorization, 'fanline-subject': actAs }) => {
    if (!authorization && actAs === undefined) return SIGNED_OUT;
    const known = authorization && actAs === undefined && checked.get(authorization);
    if (known && known.expiresAt > Date.now()) return known;

    const token = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!authorization || !token) throw refuse('Send "Authorization: Bearer TOKEN"');
    if (serviceKey && timingSafeEqual(serviceKey, hash('sha256', token, 'buffer'))) {
      const service = { isService: true, expiresAt: Infinity };
      if (actAs === undefined)
        return { ...service, subject: null, isStaff: true, credentials: { authorization } };
      const subject = checkSubject(decodeSubjectHeader(actAs), 'Fanline-Subject');
      return {
        ...service,
        subject,
        isStaff: false,
        credentials: { authorization, 'fanline-subject': actAs },
      };
    }
    if (actAs !== undefined) throw refuse('Fanline-Subject needs the service key');

    const { payload } = await jwtVerify(token, findKey, options).catch((error: unknown) => {
      throw error instanceof Refusal ? error : refuse(`The token was refused: ${(error as Error).message}`);
    });
    checkAudience(payload, config);
    const caller: Caller = {
      subject: checkSubject(payload.sub, 'The token\'s "sub"'),
      isStaff: isStaffToken(payload, config),
      isService: false,
      expiresAt: (Number(payload.exp) + config.JWT_LEEWAY_SECONDS) * 1000,
      credentials: { authorization },
    };
    checked.set(authorization, caller);
    return caller;
  };
}
