import { Mailbox, Refusal, type Request } from '@fanline/platform';
import type { FormattedExecutionResult } from 'graphql';
import { createClient } from 'graphql-sse';
import { BUDGET_HEADER, TRACE_HEADER, type Source } from './source.ts';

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
    async execute({ query, variables, isTraced }, request) {
      try {
        const response = await fetch(url, {
          method: 'POST',
          headers: {
            ...headersOf(request),
            [BUDGET_HEADER]: request.budget.id,
            ...(isTraced && { [TRACE_HEADER]: 'ftv1' }),
            'content-type': 'application/json',
          },
          body: JSON.stringify({ query, variables }),
          redirect: 'error',
          signal: AbortSignal.timeout(timeoutMs),
        });
        const { data, errors, extensions } = (await response.json()) as FormattedExecutionResult;
        if (!data && !Array.isArray(errors))
          throw new Error(`HTTP ${response.status} with no GraphQL result`);
        return { data, errors, extensions };
      } catch (err) {
        request.log.warn({ err, subgraph: name }, 'a subgraph did not answer');
        throw unavailable();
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
