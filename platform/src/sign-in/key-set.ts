// The identity provider's public keys. jose's own remote set refuses every token once a fetch fails, and hides why.
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from 'jose';
import type { Logger } from 'pino';
import { messageOf, Refusal } from '../errors/errors.ts';

/** How long keys, and a token that was checked against them, are used before they are fetched again. */
export const KEY_SET_MS = 300_000;
/** How long the last good keys are used while every fetch fails. */
const KEPT_MS = 86_400_000;
const ANSWER_MS = 5000;
// The rest between two fetches doubles with each failure in a row.
const SHORTEST_REST_MS = 1000;
const LONGEST_REST_MS = 15_000;

/** Throws an error that names the cause. */
export async function fetchKeys(url: string): Promise<JSONWebKeySet> {
  const response = await fetch(url, {
    headers: { accept: 'application/json, application/jwk-set+json' },
    redirect: 'manual',
    signal: AbortSignal.timeout(ANSWER_MS),
  }).catch((error: Error) => {
    throw new Error(messageOf(error.cause ?? error));
  });
  const body = (await response.json().catch(() => null)) as { keys?: unknown; jwks_uri?: string } | null;
  const location = response.headers.get('location');
  if (location && response.status !== 200)
    throw new Error(`the answer is a redirect; set JWKS_URL to ${location}`);
  if (response.status !== 200) throw new Error(`the answer is HTTP ${response.status}`);
  if (body?.jwks_uri)
    throw new Error(`the answer is the provider's description; set JWKS_URL to ${body.jwks_uri}`);
  if (!Array.isArray(body?.keys)) throw new Error('the answer is not a JSON key set');
  return body as JSONWebKeySet;
}

const unavailable = (): Refusal =>
  new Refusal('UNAVAILABLE', 'The key server did not answer; send the request again');

export function remoteKeySet(url: string, log: Logger): JWTVerifyGetKey {
  let good: { find: JWTVerifyGetKey; at: number } | undefined;
  let fetching: Promise<void> | undefined;
  let [failures, restUntil] = [0, 0];

  const fetchNow = async (): Promise<void> => {
    try {
      good = { find: createLocalJWKSet(await fetchKeys(url)), at: performance.now() };
      failures = 0;
    } catch (error) {
      failures++;
      log.warn({ cause: messageOf(error), hasOlderKeys: good !== undefined }, 'could not fetch JWKS_URL');
    }
    restUntil =
      performance.now() + Math.min(SHORTEST_REST_MS * 2 ** Math.max(0, failures - 1), LONGEST_REST_MS);
    fetching = undefined;
  };
  const refresh = async (): Promise<void> =>
    performance.now() < restUntil ? undefined : (fetching ??= fetchNow());
  const isOlderThan = (ms: number): boolean => !good || performance.now() - good.at > ms;

  const find: JWTVerifyGetKey = async (header, token) => {
    if (!good || isOlderThan(KEPT_MS)) throw unavailable();
    return good.find(header, token);
  };

  return async (header, token) => {
    if (isOlderThan(KEY_SET_MS)) {
      const refreshing = refresh();
      // Once a fetch has failed, requests go on with the last good keys and do not wait for the next attempt.
      if (failures === 0 || isOlderThan(KEPT_MS)) await refreshing;
    }
    try {
      return await find(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      // The key may be a new one. While the provider is silent, nobody can tell.
      await refresh();
      if (failures > 0) throw unavailable();
      return find(header, token);
    }
  };
}
