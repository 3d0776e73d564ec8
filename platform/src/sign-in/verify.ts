// Checks a JWT's signature and times, and that it was made for this app.
import { decodeProtectedHeader, errors, jwtVerify, type JWTPayload } from 'jose';
import type { Config } from '../settings/config.ts';
import { UsageError } from '../errors/errors.ts';
import type { Runtime } from '../telemetry/runtime.ts';
import { remoteKeySet } from './key-set.ts';

const PUBLIC_KEY_ALGORITHMS = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA'.split(' ');

export interface Verified {
  claims: JWTPayload;
  /** Signed with a key of JWKS_URL, and not with JWT_SECRET. */
  isFromProvider: boolean;
}

/** Cognito's access tokens have no `aud` and name the app in `client_id`. Clerk's name it in `azp`. */
export const audiencesOf = ({ aud, client_id, azp }: JWTPayload): unknown[] =>
  [aud ?? [client_id, azp]].flat().filter((audience) => audience !== undefined);

function checkAudience(claims: JWTPayload, { JWT_AUDIENCE: allowed }: Config): void {
  if (!allowed || String(allowed) === 'none') return;
  const given = audiencesOf(claims);
  if (!allowed.some((audience) => given.includes(audience))) throw new Error('unexpected "aud" claim value');
}

/** One key set can sign the tokens of many apps, and then only these two claims tell them apart. */
function requireSettings(config: Config): void {
  if (!config.JWT_SECRET && !config.JWKS_URL)
    throw new UsageError('Set JWT_SECRET or JWKS_URL, to check tokens with');
  const missing = (['JWT_ISSUER', 'JWT_AUDIENCE'] as const).filter((name) => !config[name]);
  if (config.JWKS_URL && missing.length > 0)
    throw new UsageError(
      `JWKS_URL needs ${missing.join(' and ')}, or a token that the provider signs for another app would be accepted. ` +
        `Set JWT_ISSUER to your tokens' "iss", and JWT_AUDIENCE to their "aud" (or else "client_id" or "azp"), or to none if they have none of those`,
    );
}

/** The function that it gives throws an error that names the cause. */
export function createVerifier({ config, log }: Runtime): (token: string) => Promise<Verified> {
  requireSettings(config);
  // Imported once: given bytes, jose would import them for every token.
  const secrets = (config.JWT_SECRET ?? []).map((secret) =>
    crypto.subtle.importKey('raw', Buffer.from(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['verify']),
  );
  const keySet = config.JWKS_URL && remoteKeySet(config.JWKS_URL, log);
  const options = {
    issuer: config.JWT_ISSUER,
    clockTolerance: config.JWT_LEEWAY_SECONDS,
    requiredClaims: ['exp', 'sub'],
  };

  async function verifyWithSecrets(token: string): Promise<{ payload: JWTPayload }> {
    for (const secret of secrets) {
      try {
        return await jwtVerify(token, await secret, { ...options, algorithms: ['HS256'] });
      } catch (error) {
        if (!(error instanceof errors.JWSSignatureVerificationFailed)) throw error;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }

  return async (token) => {
    if (token.split('.').length !== 3) throw new Error('it is neither a JWT nor the service key');
    const isFromProvider = !!keySet && (secrets.length === 0 || decodeProtectedHeader(token).alg !== 'HS256');
    const { payload: claims } = await (isFromProvider
      ? jwtVerify(token, keySet, { ...options, algorithms: PUBLIC_KEY_ALGORITHMS })
      : verifyWithSecrets(token));
    checkAudience(claims, config);
    return { claims, isFromProvider };
  };
}
