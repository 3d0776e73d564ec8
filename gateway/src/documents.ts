import { hash } from 'node:crypto';
import { oncePer } from '@fanline/platform';
import { getOperationAST, GraphQLError, validate } from 'graphql';
import type { DocumentNode, GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import { withCode } from './errors.ts';
import type { Operation, Params } from './executor.ts';
import { parseWithinLimits } from './limits/document.ts';
import { checkVariables } from './variables.ts';

/** A parsed document keeps all of its tokens alive, comments too, so the cache is bounded by the length of the texts. */
const CACHE_BOUNDS = { max: 500, maxSize: 2 ** 20 };

const noOperation = (name: string | undefined): Error =>
  withCode('OPERATION_RESOLUTION_FAILURE', [
    new GraphQLError(
      name
        ? `Unknown operation named "${name}".`
        : 'Must provide operation name if query contains multiple operations.',
    ),
  ]);

/** Parses and validates each document once for each schema. */
export class Documents {
  readonly #valid = new WeakSet<DocumentNode>();
  readonly #parsed = oncePer(
    (_schema: GraphQLSchema) =>
      new LRUCache<string, Pick<Operation, 'document' | 'hash' | 'textLength'>>({
        ...CACHE_BOUNDS,
        sizeCalculation: (_parsed, source) => source.length + 100,
        memoMethod: (source) => ({
          document: parseWithinLimits(source, this.headroom),
          hash: hash('sha256', source),
          textLength: source.length,
        }),
      }),
  );

  constructor(private readonly headroom: number) {}

  /** The operation that the params choose from the text. It is within the limits on shape, and not yet validated. */
  parse(schema: GraphQLSchema, source: string, { operationName, variables = {} }: Params): Operation {
    const parsed = this.#parsed(schema).memo(source);
    const definition = getOperationAST(parsed.document, operationName);
    if (definition) return { ...parsed, definition, variables };
    // A fault in the document is the likelier cause, and the more useful one to name.
    this.#validateDocument(schema, parsed.document);
    throw noOperation(operationName);
  }

  #validateDocument(schema: GraphQLSchema, document: DocumentNode): void {
    if (this.#valid.has(document)) return;
    const errors = validate(schema, document);
    if (errors.length > 0) throw withCode('GRAPHQL_VALIDATION_FAILED', errors);
    this.#valid.add(document);
  }

  /** Checks the document and the variables against the schema that `parse` was given. */
  validate(schema: GraphQLSchema, operation: Operation): void {
    this.#validateDocument(schema, operation.document);
    checkVariables(schema, operation);
  }
}
