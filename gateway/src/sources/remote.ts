import { Mailbox, Refusal, type Request } from '@fanline/platform';
import type { FormattedExecutionResult } from 'graphql';
import { createClient } from 'graphql-sse';
import { BUDGET_HEADER, SHARE_HEADER, TRACE_HEADER, type Source } from './source.ts';

const CHECK_EVERY_MS = 100;

const headersOf = ({ id, caller, traceparent }: Request): Record<string, string> => ({
  ...caller.credentials,
  'x-request-id': id,
  ...(traceparent && { traceparent }),
});

/** A subgraph over HTTP. It gets the caller's own credentials and checks them itself. */
export function remoteSource(name: string, url: string, timeoutMs: number): Source {
  const unavailable = (): Refusal =>
    new Refusal('UNAVAILABLE', `The ${name} subgraph is unavailable; send the request again`);
  return {
    async execute({ query, variables, isTraced, isForMutation }, request) {
      // The subgraph stops when the connection closes. The fetches of a mutation all run, or some of its writes would be left out.
      const meter = isForMutation ? undefined : request.budget.meter;
      const stopped = meter?.stop();
      if (stopped) throw stopped;
      const [aborting, endsAt] = [new AbortController(), performance.now() + timeoutMs];
      const checking = setInterval(() => {
        if (meter?.stop() || performance.now() > endsAt) aborting.abort(new Error('No answer came in time'));
      }, CHECK_EVERY_MS);
      try {
        const response = await fetch(url, {
          method: 'POST',
          headers: {
            ...headersOf(request),
            [BUDGET_HEADER]: request.budget.id,
            [SHARE_HEADER]: request.budget.meter.share?.id ?? '',
            ...(isTraced && { [TRACE_HEADER]: 'ftv1' }),
            'content-type': 'application/json',
          },
          body: JSON.stringify({ query, variables }),
          redirect: 'error',
          signal: aborting.signal,
        });
        const { data, errors, extensions } = (await response.json()) as FormattedExecutionResult;
        if (!data && !Array.isArray(errors))
          throw new Error(`HTTP ${response.status} with no GraphQL result`);
        return { data, errors, extensions };
      } catch (err) {
        if (meter?.stopped) throw meter.stopped;
        request.log.warn({ err, subgraph: name }, 'a subgraph did not answer');
        throw unavailable();
      } finally {
        clearInterval(checking);
      }
    },

    subscribe(operation, request) {
      return new Promise((resolve, reject) => {
        const client = createClient({
          url,
          headers: headersOf(request),
          retryAttempts: 0,
          on: {
            connected: () => {
              clearTimeout(connecting);
              resolve(mailbox);
            },
          },
        });
        const mailbox: Mailbox<FormattedExecutionResult> = new Mailbox(() => client.dispose());
        const fail = (error: Refusal): void => {
          clearTimeout(connecting);
          mailbox.close(error);
          reject(error);
        };
        const connecting = setTimeout(() => fail(unavailable()), timeoutMs);
        let refusal: Refusal | undefined;
        client.subscribe(operation, {
          next(result) {
            const { message, extensions } = result.errors?.[0] ?? {};
            if (result.data) mailbox.put(result as FormattedExecutionResult);
            else refusal = new Refusal(extensions?.code as Refusal['code'], String(message), extensions);
          },
          error: () => fail(unavailable()),
          complete: () => fail(refusal ?? unavailable()),
        });
      });
    },
  };
}
