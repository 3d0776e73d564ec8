import { hash, timingSafeEqual } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { messageOf, Refusal } from '../errors/errors.ts';
import { textFault } from '../input/checks.ts';
import type { Runtime } from '../telemetry/runtime.ts';
import { KEY_SET_MS } from './key-set.ts';
import { isStaffToken } from './staff.ts';
import { createVerifier } from './verify.ts';

export const MAX_SUBJECT_LENGTH = 512;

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

export function createAuthenticator(runtime: Runtime): Authenticate {
  const { config } = runtime;
  const verify = createVerifier(runtime);
  const digestOf = (key: string): Buffer => hash('sha256', key, 'buffer');
  const serviceKeys = (config.SERVICE_KEY ?? []).map(digestOf);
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
    if (serviceKeys.some((key) => timingSafeEqual(key, digestOf(token)))) {
      const subject =
        actAs === undefined ? null : checkSubject(decodeSubjectHeader(actAs), 'Fanline-Subject');
      const credentials = subject === null ? { authorization } : { authorization, 'fanline-subject': actAs };
      return { subject, isStaff: subject === null, isService: true, expiresAt: Infinity, credentials };
    }
    if (actAs !== undefined) throw refuse('Fanline-Subject needs the service key');

    const { claims, isFromProvider } = await verify(token).catch((error: unknown) => {
      throw error instanceof Refusal ? error : refuse(`The token was refused: ${messageOf(error)}`);
    });
    const caller: Caller = {
      subject: checkSubject(claims.sub, 'The token\'s "sub"'),
      isStaff: isStaffToken(claims, config, isFromProvider),
      isService: false,
      expiresAt: (Number(claims.exp) + config.JWT_LEEWAY_SECONDS) * 1000,
      credentials: { authorization },
    };
    checked.set(authorization, caller);
    return caller;
  };
}
