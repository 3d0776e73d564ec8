// The route to which Fanline sends its events.
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Webhook } from 'standardwebhooks';
import { push } from './send.ts';
import { settings } from './settings.ts';
import { eraseAccount } from './store.ts';
import type { InboxEvent } from './wording.ts';

interface Delivery {
  type: string;
  data: InboxEvent & { push?: boolean };
}

const webhook = new Webhook(settings.webhookSecret);

/** Null unless Fanline has signed this very body within the last five minutes. */
function verified({ body, headers }: FastifyRequest): Delivery | null {
  try {
    return webhook.verify(String(body), headers as Record<string, string>) as Delivery;
  } catch {
    return null;
  }
}

export function addWebhookRoute(server: FastifyInstance): void {
  // The signature is of the body as it was sent.
  server.addContentTypeParser('application/json', { parseAs: 'string' }, (_request, body, done) =>
    done(null, body),
  );
  server.post('/', async (request, reply) => {
    const delivery = verified(request);
    if (!delivery) return reply.code(401).send();
    const { type, data } = delivery;
    if (type === 'account.deleted') await eraseAccount(data.userId);
    // During an upgrade from release 2, an old worker sends no `push`. A new one may take the next attempt.
    if (type === 'inbox.added' && data.push === undefined) return reply.code(409).send();
    const failures = data.push ? await push(data) : [];
    if (failures.length === 0) return reply.code(204).send();

    for (const err of failures) request.log.warn({ err, eventId: data.id }, 'a push has failed');
    const wait = failures.find(({ retryAfter }) => retryAfter)?.retryAfter;
    // After a 409, Fanline sends this one event again. A 503 for one push service would hold up the users of the others too.
    return reply
      .code(409)
      .headers(wait ? { 'retry-after': wait } : {})
      .send();
  });
}
