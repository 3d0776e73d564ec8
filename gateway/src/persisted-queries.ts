import { hash } from 'node:crypto';
import { GraphQLError } from 'graphql';
import { LRUCache } from 'lru-cache';
import { BadRequest } from './errors.ts';
import type { Params } from './executor.ts';

const persistedQueryIn = ({ extensions }: Params): { version?: unknown; sha256Hash?: unknown } | undefined =>
  extensions?.persistedQuery || undefined;

/** Apollo's automatic persisted queries: a client sends a document's text once, and from then on only its hash. */
export class PersistedQueries {
  readonly #texts = new LRUCache<string, string>({
    maxSize: 30 * 2 ** 20,
    sizeCalculation: (text) => text.length + 100,
  });

  /** The text of the document that the params give or name. */
  textOf(params: Params): string {
    const { query } = params;
    const persisted = persistedQueryIn(params);
    if (!persisted) {
      if (query) return query;
      throw new BadRequest('The request needs a `query` or a `persistedQuery` extension');
    }
    if (persisted.version !== 1) throw new BadRequest('Unsupported persisted query version');
    if (query !== undefined && persisted.sha256Hash !== hash('sha256', query))
      throw new BadRequest('provided sha does not match query');
    const text = query ?? this.#texts.get(String(persisted.sha256Hash));
    if (text !== undefined) return text;
    // Clients know this message, and answer it by sending the text.
    throw new GraphQLError('PersistedQueryNotFound', { extensions: { code: 'PERSISTED_QUERY_NOT_FOUND' } });
  }

  /** Keeps the text, if the client asked for that. Call it once the operation has passed every check. */
  remember(params: Params, textHash: string): void {
    if (params.query && persistedQueryIn(params)) this.#texts.set(textHash, params.query);
  }
}
