// The routes by which a signed-in person's browser asks for push messages, and stops them.
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { encrypt, type PushSubscription } from 'web-push';
import { settings } from './settings.ts';
import { subscribe, unsubscribe } from './store.ts';

/** Those of Chrome, Firefox, Safari and Edge. An endpoint is a user's input, and any other could be an address in your own network. */
const PUSH_SERVICES =
  /^https:\/\/(fcm\.googleapis\.com|updates\.push\.services\.mozilla\.com|[\w-]+\.push\.apple\.com|[\w-]+\.notify\.windows\.com)$/;
const MOST_ENDPOINT_LENGTH = 2048;

const refusal = (statusCode: number, message: string): Error =>
  Object.assign(new Error(message), { statusCode });

/** Fanline checks the token, so this server needs no keys of your sign-in. */
async function accountOf({ headers: { authorization = '' } }: FastifyRequest): Promise<string> {
  const response = await fetch(settings.fanlineUrl, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(authorization && { authorization }) },
    body: JSON.stringify({ query: '{ me { id } }' }),
    signal: AbortSignal.timeout(5000),
  });
  const { data, errors = [] } = (await response.json()) as {
    data?: { me: { id: string } | null };
    errors?: { extensions?: { code?: string } }[];
  };
  if (data?.me) return data.me.id;
  if (errors.every(({ extensions }) => extensions?.code === 'UNAUTHENTICATED'))
    throw refusal(401, 'Send the token of someone who has an account');
  throw refusal(503, 'Fanline could not check the token');
}

function endpointIn({ body }: FastifyRequest): string {
  const url = URL.parse(String((body as Partial<PushSubscription> | null)?.endpoint));
  const isKnown = url && (PUSH_SERVICES.test(url.origin) || settings.extraOrigins.includes(url.origin));
  if (!isKnown || !url.href.startsWith(`${url.origin}/`) || url.href.length > MOST_ENDPOINT_LENGTH)
    throw refusal(400, 'endpoint must be an address at a known push service');
  return url.href;
}

function keysIn({ body }: FastifyRequest): PushSubscription['keys'] {
  try {
    const { p256dh, auth } = (body as PushSubscription).keys;
    encrypt(p256dh, auth, 'a trial', 'aes128gcm');
    return { p256dh, auth };
  } catch {
    throw refusal(400, 'keys must have the p256dh and the auth of a subscription');
  }
}

export function addBrowserRoutes(server: FastifyInstance): void {
  const options = { bodyLimit: 4096 };
  server.get('/push/key', () => settings.vapid.publicKey);
  server.put('/push/subscription', options, async (request, reply) => {
    await subscribe(await accountOf(request), { endpoint: endpointIn(request), keys: keysIn(request) });
    return reply.code(204).send();
  });
  server.delete('/push/subscription', options, async (request, reply) => {
    await unsubscribe(await accountOf(request), endpointIn(request));
    return reply.code(204).send();
  });
}
