import type { IncomingHttpHeaders } from 'node:http';
import { GraphQLError, type FormattedExecutionResult } from 'graphql';

const FANLINE_URL = process.env.FANLINE_URL ?? 'http://127.0.0.1:4000/graphql';
const CREDENTIALS = ['authorization', 'fanline-subject'];

export const refusal = (code: string, message: string, more = {}): GraphQLError =>
  new GraphQLError(message, { extensions: { code, ...more } });

type Found = { id: string } | null;

/** Asks Fanline with the headers that the gateway forwarded, so this subgraph needs no keys and no rules of its own. */
export class Caller {
  readonly #credentials: [string, string][];
  #id?: Promise<string | undefined>;

  constructor(headers: IncomingHttpHeaders) {
    this.#credentials = CREDENTIALS.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : []));
  }

  /** Asked once for a request, however many posts it holds. Undefined for a caller with no account. */
  id(): Promise<string | undefined> {
    return (this.#id ??= this.#ask<{ me: Found }>('{ me { id } }').then(({ me }) => me?.id));
  }

  async requireId(): Promise<string> {
    const id = await this.id();
    if (id) return id;
    throw this.#credentials.length > 0
      ? refusal('ACCOUNT_REQUIRED', 'Create an account first')
      : refusal('UNAUTHENTICATED', 'Sign in first');
  }

  async requireVisible(postId: string): Promise<void> {
    const query = 'query ($postId: ID!) { post(id: $postId) { id } }';
    const { post } = await this.#ask<{ post: Found }>(query, { postId });
    if (!post) throw refusal('NOT_FOUND', 'There is no such post');
  }

  async #ask<Data>(query: string, variables?: object): Promise<Data> {
    const response = await fetch(FANLINE_URL, {
      method: 'POST',
      headers: [['content-type', 'application/json'], ...this.#credentials],
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(2000),
    }).catch(() => {
      throw refusal('UNAVAILABLE', 'Fanline did not answer; send the request again');
    });
    const { data, errors: [error] = [] } = (await response.json()) as FormattedExecutionResult<Data>;
    if (error) throw new GraphQLError(error.message, { extensions: error.extensions });
    return data as Data;
  }
}
