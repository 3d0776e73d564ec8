import type { DocumentNode, OperationVariables } from '@apollo/client';
import { defer, delay, merge, repeat, throttle, timer, type Observable } from 'rxjs';
import type { Fanline } from '../fanline.ts';
import { SUBSCRIBING_MS } from '../link/link.ts';

const LEAST_GAP_MS = 500;

/**
 * Emits for each notice, and whenever some may have been missed. A refused subscription is tried again after the next
 * write, which may be the one that creates the account.
 */
export const cuesOf = (
  { client, link, pagers }: Fanline,
  query: DocumentNode,
  variables: OperationVariables = {},
): Observable<unknown> =>
  merge(
    defer(() => client.subscribe({ query, variables, fetchPolicy: 'no-cache' })).pipe(
      repeat({ delay: () => merge(pagers.changes, link.recoveries) }),
    ),
    link.gaps,
    timer(SUBSCRIBING_MS),
  );

/**
 * A notice is only the cue to ask the server, so a lost or repeated one leaves nothing wrong. The cues that come
 * while it asks make one more turn. Returns the function that stops it.
 */
export function askOnCue(cues: Observable<unknown>, ask: () => Promise<unknown>): () => void {
  // After a failure the last answer stands, and the end of an outage is a cue.
  const turn = defer(() => ask().catch(() => {})).pipe(delay(LEAST_GAP_MS));
  const subscription = cues.pipe(throttle(() => turn, { leading: true, trailing: true })).subscribe();
  return () => subscription.unsubscribe();
}

export async function askAfresh<Data>(
  { client }: Fanline,
  query: DocumentNode,
  variables?: OperationVariables,
): Promise<Data> {
  const context = { queryDeduplication: false };
  const { data } = await client.query<Data>({ query, variables, context, fetchPolicy: 'no-cache' });
  return data as Data;
}
