import { audiencesOf, createAuthenticator, fetchKeys, messageOf, type Runtime } from '@fanline/platform';
import { decodeJwt } from 'jose';
import { advice, fault, faultFrom, ok, type Finding } from './finding.ts';

async function checkKeySet(url: string): Promise<Finding> {
  try {
    const usable = (await fetchKeys(url)).keys.filter(
      ({ kty = '', use }) => /^(RSA|EC|OKP)$/.test(kty) && use !== 'enc',
    );
    return usable.length > 0
      ? ok(`JWKS_URL has ${usable.length} signing ${usable.length === 1 ? 'key' : 'keys'}`)
      : fault(
          'JWKS_URL has no public signing key; if the provider signs with a shared secret, set JWT_SECRET',
        );
  } catch (error) {
    return faultFrom(`Cannot fetch JWKS_URL: ${messageOf(error)}`);
  }
}

function explainRefusal(error: unknown, token: string): Finding {
  if (!/"(iss|aud)"/.test(messageOf(error))) return faultFrom(error);
  const claims = decodeJwt(token);
  const audiences = audiencesOf(claims).map((audience) => JSON.stringify(audience));
  return faultFrom(error, [
    [/"iss"/, `the token has ${JSON.stringify(claims.iss ?? null)}, so check JWT_ISSUER`],
    [/"aud"/, `the token has ${audiences.join(' and ') || 'none'}, so check JWT_AUDIENCE`],
  ]);
}

export async function checkSignIn(runtime: Runtime, token?: string): Promise<Finding[]> {
  const { config } = runtime;
  const authenticate = createAuthenticator(runtime);
  const findings = config.JWT_SECRET ? [ok('JWT_SECRET is set')] : [];
  if (config.JWKS_URL) findings.push(await checkKeySet(config.JWKS_URL));
  if (config.BACKEND_ONLY.length > 0 && !config.SERVICE_KEY)
    findings.push(advice('Nobody can call the mutations in BACKEND_ONLY; set SERVICE_KEY'));
  if (token === undefined || findings.some(({ level }) => level === 'fault')) return findings;
  const verdict = await authenticate({ authorization: `Bearer ${token}` }).then(
    ({ subject, isStaff }) =>
      ok(`The token's subject is ${JSON.stringify(subject)}, ${isStaff ? 'who is' : 'who is not'} staff`),
    (error: unknown) => explainRefusal(error, token),
  );
  return [...findings, verdict];
}
