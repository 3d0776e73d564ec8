import type { Runtime } from '@fanline/platform';
import type { WholeEvent } from '../log/present.ts';
import type { Receiver } from './receivers.ts';
import { send, type Answer } from './send.ts';

/** Sends a logged event. If it has a trace, the request is a span of that, and its `traceparent` header says so. */
export async function sendInSpan(
  { config, tracer }: Runtime,
  receiver: Receiver,
  event: WholeEvent,
  traceparent: string | null,
): Promise<Answer> {
  if (!tracer || !traceparent) return send(config, receiver, event);
  const span = tracer.start({ name: `webhook ${event.type}`, kind: 'client' }, traceparent);
  const answer = await send(config, receiver, event, span.traceparent);
  const { status, error } = answer;
  span.end({
    attributes: {
      'fanline.receiver': config.WEBHOOK_URLS.indexOf(receiver.url) + 1,
      'http.response.status_code': typeof status === 'number' ? status : undefined,
    },
    errorType: error === null ? undefined : String(status),
  });
  return answer;
}
