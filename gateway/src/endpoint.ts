import {
  filterMap,
  Refusal,
  SIGNED_OUT,
  type Authenticate,
  type Caller,
  type Credentials,
  type Runtime,
} from '@fanline/platform';
import {
  getOperationAST,
  getVariableValues,
  GraphQLError,
  OperationTypeNode,
  validate,
  type DocumentNode,
  type FormattedExecutionResult,
  type GraphQLFormattedError,
  type OperationDefinitionNode,
} from 'graphql';
import { formatError, type Apollo, type EdgeRequest } from './apollo.ts';
import { Admission, clientOf } from './limits/admission.ts';
import { checkCost } from './limits/cost.ts';
import { createDocumentCheck, LIMITS } from './limits/document.ts';
import { Shedding } from './limits/shedding.ts';
import { edgeMetrics } from './metrics.ts';

export interface Params {
  query?: string;
  operationName?: string;
  variables?: Record<string, unknown>;
  extensions?: Record<string, unknown>;
}

export type Result = FormattedExecutionResult;
export type Results = AsyncIterableIterator<Result>;

export type Subscribe = (
  subscription: {
    document: DocumentNode;
    operation: OperationDefinitionNode;
    variables?: Params['variables'];
  },
  request: EdgeRequest,
) => Promise<Result | Results>;

/** The operations that a gateway writes for a subgraph are larger than the client's own. */
export const SUBGRAPH_HEADROOM = 10;

/** One GraphQL schema with its limits, the same for every transport. */
export class Endpoint {
  readonly admission: Admission;
  readonly shedding: Shedding;
  readonly checkDocument: (source: string) => DocumentNode | null;
  readonly bodyLimit: number;
  readonly #mostCost: number;

  constructor(
    readonly runtime: Runtime,
    readonly apollo: Apollo,
    private readonly parts: {
      authenticate: Authenticate;
      subscribe: Subscribe;
      isPublic: boolean;
      prepare?(request: EdgeRequest): EdgeRequest;
    },
  ) {
    const headroom = parts.isPublic ? 1 : SUBGRAPH_HEADROOM;
    this.admission = new Admission(runtime.config, parts);
    this.shedding = new Shedding(runtime.config.MAX_IN_FLIGHT);
    this.checkDocument = createDocumentCheck(headroom);
    this.bodyLimit = LIMITS.bodyBytes * headroom;
    this.#mostCost = runtime.config.MAX_QUERY_COST * headroom;
  }

  /** A refused token is counted against its address. */
  async authenticate(credentials: Credentials, address: string): Promise<Caller> {
    try {
      return await this.parts.authenticate(credentials);
    } catch (error) {
      await this.admission.countRequest(clientOf(SIGNED_OUT, address));
      throw error;
    }
  }

  async admit(id: string, caller: Caller, address: string): Promise<EdgeRequest> {
    await this.admission.countRequest(clientOf(caller, address));
    const request = { id, caller, log: this.runtime.log.child({ requestId: id }), loaded: new Map() };
    return this.parts.prepare?.(request) ?? request;
  }

  format(error: unknown): GraphQLFormattedError {
    return formatError(this.runtime, error instanceof GraphQLError ? error.toJSON() : { message: '' }, error);
  }

  /** For the streaming transports. An operation of any kind; a failure is a result too. */
  async run(params: Params, request: EdgeRequest, address: string): Promise<Result | Results> {
    try {
      const document = params.query ? this.checkDocument(params.query) : null;
      const operation = document && getOperationAST(document, params.operationName);
      return await this.shedding.run(operation?.operation, () =>
        document && operation?.operation === OperationTypeNode.SUBSCRIPTION
          ? this.#subscribe({ document, operation, variables: params.variables }, request, address)
          : execute(this.apollo, params, request),
      );
    } catch (error) {
      return { errors: [this.format(error)] };
    }
  }

  async #subscribe(
    subscription: Parameters<Subscribe>[0],
    request: EdgeRequest,
    address: string,
  ): Promise<Result | Results> {
    const { document, operation, variables = {} } = subscription;
    const schema = this.apollo.schema();
    const refuse = (errors: readonly GraphQLError[], code: string): Result => ({
      errors: errors.map((error) =>
        formatError(this.runtime, { message: error.message, extensions: { code } }, error),
      ),
    });
    const invalid = validate(schema, document);
    if (invalid.length > 0) return refuse(invalid, 'GRAPHQL_VALIDATION_FAILED');
    if (!schema.getSubscriptionType())
      throw new Refusal('BAD_USER_INPUT', 'This subgraph has no subscriptions', { field: 'query' });
    const { errors } = getVariableValues(schema, operation.variableDefinitions ?? [], variables, {
      maxErrors: 10,
    });
    if (errors) return refuse(errors, 'BAD_USER_INPUT');
    checkCost({ schema, ...subscription }, this.#mostCost);

    const release = this.admission.subscriptions.take(clientOf(request.caller, address));
    const { subscriptions } = edgeMetrics(this.runtime);
    const results = await this.parts
      .subscribe(subscription, request)
      .catch((error: unknown) => ({ errors: [this.format(error)] }));
    if (!isStream(results)) {
      release();
      return results;
    }
    // A subgraph's subscription stands for a client's, which its gateway counts.
    const counted = this.parts.isPublic ? 1 : 0;
    subscriptions.inc(counted);
    // A notice that is ready only after the token has expired is not sent.
    const unlessExpired = (result: Result): Promise<Result | null> =>
      Promise.resolve(Date.now() < request.caller.expiresAt ? result : null);
    return filterMap(results, unlessExpired, () => {
      release();
      subscriptions.dec(counted);
    });
  }
}

export const isStream = <Item>(result: object | AsyncIterable<Item>): result is AsyncIterableIterator<Item> =>
  Symbol.asyncIterator in result;

export async function execute(
  { server }: Apollo,
  params: Params,
  contextValue: EdgeRequest,
): Promise<Result> {
  const { body } = await server.executeOperation(params, { contextValue });
  if (body.kind !== 'single') throw new Error('Incremental delivery is not enabled');
  return body.singleResult;
}
