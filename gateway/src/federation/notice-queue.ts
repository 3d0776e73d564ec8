import { FairQueue, type Request } from '@fanline/platform';

export type Queue = <Answer>(listener: Request, query: () => Promise<Answer>) => Promise<Answer>;

/** The queries of notices run a few at a time, and ordinary requests run in between. No account can take all of the places. */
export function newQueue(): Queue {
  const places = new FairQueue<unknown>({ name: 'notices', all: 32, each: 4, isPatient: true });
  return async ({ caller }, query) => {
    const release = await places.take(caller.subject);
    return query().finally(release);
  };
}
