// The console's only way to the server: requests that anyone with the same credential could send.

export type Ask = <Data>(query: string, variables?: object) => Promise<Data>;

/** A failure in words for the person at the console. `code` is the API's, if the API has answered. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

interface Answer {
  data?: unknown;
  errors?: { message: string; extensions?: { code?: string } }[];
}

const LONGEST_WAIT_MS = 15_000;

async function fetchJson<Body>(path: string, options?: RequestInit): Promise<Body> {
  const signal = AbortSignal.timeout(LONGEST_WAIT_MS);
  const response = await fetch(path, { ...options, signal, cache: 'no-store' }).catch(() => {
    throw new Failure('The server did not answer.');
  });
  return response.json().catch(() => {
    throw new Failure(`The server answered with HTTP ${response.status}.`);
  }) as Promise<Body>;
}

export const askWith =
  (credential: string): Ask =>
  async <Data>(query: string, variables?: object): Promise<Data> => {
    const { data, errors: [error] = [] } = await fetchJson<Answer>('../graphql', {
      method: 'POST',
      headers: { authorization: `Bearer ${credential}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
    });
    const code = error?.extensions?.code;
    if (code === 'GRAPHQL_VALIDATION_FAILED')
      throw new Failure(
        `This gateway lacks a field that the console needs, perhaps because an added subgraph uses one of Fanline's names. ${error?.message}`,
        code,
      );
    if (error || !data) throw new Failure(error?.message ?? 'The answer is not from Fanline.', code);
    return data as Data;
  };

export interface Readiness {
  ready: boolean;
  checks: Record<string, string>;
}

/** A process that is stopping, or a proxy, may answer with JSON of its own. */
export async function readReadiness(): Promise<Readiness> {
  const { ready = false, checks } = await fetchJson<Partial<Readiness>>('../readyz');
  if (!checks) throw new Failure('The server did not answer.');
  return { ready, checks };
}
