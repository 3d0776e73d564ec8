import type { IncomingHttpHeaders } from 'node:http';
import { HeaderMap, type ApolloServer, type HTTPGraphQLHead } from '@apollo/server';
import {
  badInput,
  Budget,
  filterMap,
  logCounted,
  messageOf,
  newRequest,
  shareOf,
  SIGNED_OUT,
  type Authenticate,
  type Caller,
  type Credentials,
  type Request,
  type Runtime,
} from '@fanline/platform';
import {
  getOperationAST,
  GraphQLError,
  OperationTypeNode,
  type ExecutionResult,
  type GraphQLFormattedError,
} from 'graphql';
import { LRUCache } from 'lru-cache';
import { formatError, inOrderOf, Shown } from './errors.ts';
import {
  isStream,
  rootFieldsOf,
  type Executor,
  type HostRequest,
  type Operation,
  type Params,
  type Result,
  type Results,
} from './executor.ts';
import { startApolloServer, type Stages } from './host/apollo-server.ts';
import { checkAccess } from './limits/access.ts';
import { Admission, clientOf } from './limits/admission.ts';
import { checkCost } from './limits/cost.ts';
import { checkDocument, GATEWAY_HEADROOM, LIMITS } from './limits/document.ts';
import { Shedding } from './limits/shedding.ts';
import { gatewayMetrics } from './metrics.ts';
import { traceOperation } from './trace-operation.ts';
import { checkVariables } from './variables.ts';

export interface AdmittedRequest extends Request {
  client: string | null;
}

/** How an operation has come. */
interface Via {
  /** A notice is the query that fills one in. Its subscription has passed the limits, and stands for it in the metrics. */
  transport: 'http' | 'sse' | 'websocket' | 'notice';
  /** Apollo Server allows only a query if this is GET. */
  method?: string;
  headers?: IncomingHttpHeaders;
  /** Lets a transport refuse a kind of operation, as GET must refuse a mutation. */
  checkKind?: (kind: OperationTypeNode) => void;
}

/** The `contextValue` of plugins. Apollo Server copies it, so the stages note what they find in `progress`. */
interface Hosted extends AdmittedRequest, Pick<Via, 'transport' | 'checkKind'> {
  progress: { label?: string; operation?: Operation; stream?: Results; leave?: () => void };
}

/** `head` has the status and the headers that Apollo Server and the plugins have chosen. */
export interface Answer {
  result: Result | Results;
  head: HTTPGraphQLHead;
}

/**
 * Names an operation in metrics and traces. It is valid, so the name comes from the schema and not from the client.
 * An alert watches `feed`, so that name wins over whatever is selected beside it.
 */
function mainFieldOf(operation: Operation): string {
  const names = rootFieldsOf(operation).filter((name) => name !== '__typename');
  return names.includes('feed') ? 'feed' : (names[0] ?? '__typename');
}

function noOperation(name: string | undefined): GraphQLError {
  const message = name
    ? `Unknown operation named "${name}".`
    : 'Must provide operation name if query contains multiple operations.';
  return new GraphQLError(message, { extensions: { code: 'OPERATION_RESOLUTION_FAILURE' } });
}

/** One GraphQL schema with its limits. Every transport and every notice runs its operations through `run`. */
export class Endpoint {
  readonly admission: Admission;
  readonly bodyLimit: number;
  readonly #shedding: Shedding;
  readonly #headroom: number;
  #host!: ApolloServer<Hosted>;
  /** In a subgraph that runs apart, the budgets of the operations that gateways have lately fetched for. */
  readonly #budgets = new LRUCache<string, Budget>({ max: 20_000, memoMethod: () => new Budget() });

  /** `isPublic` is false for a subgraph, whose callers are gateways. */
  constructor(
    readonly runtime: Runtime,
    private readonly executor: Executor,
    private readonly parts: { authenticate: Authenticate; isPublic: boolean },
  ) {
    this.#headroom = parts.isPublic ? 1 : GATEWAY_HEADROOM;
    this.admission = new Admission(runtime.config, parts);
    this.bodyLimit = LIMITS.bodyBytes * this.#headroom;
    this.#shedding = new Shedding(runtime.config.MAX_IN_FLIGHT);
    gatewayMetrics(runtime);
  }

  async start(): Promise<this> {
    this.#host = await startApolloServer(this.runtime, this.executor, this.#stages, this.isPublic);
    return this;
  }

  stop(): Promise<void> {
    return this.#host.stop();
  }

  get isPublic(): boolean {
    return this.parts.isPublic;
  }

  /** A refused token is counted against its address. */
  async authenticate(credentials: Credentials, address: string): Promise<Caller> {
    try {
      return await this.parts.authenticate(credentials);
    } catch (error) {
      logCounted(this.runtime, 'refused tokens', messageOf(error));
      await this.admission.countRequest(clientOf(SIGNED_OUT, address));
      throw error;
    }
  }

  /** The `traceparent` header, if tracing is on and the sender is believed. A subgraph believes its gateways. */
  parentIn({ traceparent }: IncomingHttpHeaders): string | undefined {
    const { tracer } = this.runtime;
    return tracer && (tracer.trustsClients || !this.isPublic) ? traceparent?.toString() : undefined;
  }

  /** Counts one request against its client's limit. */
  async admit(arrival: {
    id: string;
    caller: Caller;
    address: string;
    budgetId?: string;
    traceparent?: string;
  }): Promise<AdmittedRequest> {
    const { id, caller, address, budgetId, traceparent } = arrival;
    const client = clientOf(caller, address);
    await this.admission.countRequest(client);
    const shared = budgetId && !this.parts.isPublic ? this.#budgets.memo(budgetId.slice(0, 36)) : undefined;
    return Object.assign(newRequest(id, caller, this.runtime.log.child({ requestId: id }), shared), {
      client,
      traceparent,
    });
  }

  /** What was thrown, as a result that the client may see. */
  failure(thrown: unknown, request?: Request): { errors: [GraphQLFormattedError] } {
    return { errors: [formatError(this.runtime, request?.log ?? this.runtime.log, thrown)] };
  }

  /** Applies the limits and runs an operation. A refusal is a result with no data. */
  async run(params: Params, request: AdmittedRequest, via: Via): Promise<Answer> {
    const { transport, checkKind, method = 'POST' } = via;
    const headers = new HeaderMap();
    // A socket's credentials may have come in its first message. A plugin must not take its caller for signed out.
    for (const given of [via.headers, request.caller.credentials])
      for (const [name, value] of Object.entries(given ?? {})) headers.set(name, String(value));
    const { query, operationName, variables = {}, extensions } = params;
    const progress: Hosted['progress'] = {};
    // The time includes the wait for a turn, which is most of what a client feels when the server is busy.
    const stopTimer = gatewayMetrics(this.runtime).duration.startTimer();
    try {
      const response = await this.#host.executeOperation(
        { query, operationName, variables, extensions, http: { method, headers, search: '', body: params } },
        { contextValue: Object.assign(request, { transport, checkKind, progress }) },
      );
      const { body, http } = response;
      // Apollo Server's context has getters, which V8 keeps until a full collection. They must not keep the page alive too.
      Object.assign(response, { body: undefined });
      request.loaded.clear();
      if (body.kind !== 'single') throw new Error('A plugin has answered in several parts');
      const { errors, data } = body.singleResult;
      if (progress.stream && !errors) return { result: progress.stream, head: http };
      void progress.stream?.return?.();
      return { result: { errors, data, extensions: body.singleResult.extensions }, head: http };
    } catch (error) {
      void progress.stream?.return?.();
      return { result: this.failure(error, request), head: { status: 500, headers: new HeaderMap() } };
    } finally {
      progress.leave?.();
      const isSubscription = progress.operation?.definition.operation === OperationTypeNode.SUBSCRIPTION;
      if (progress.label && !isSubscription) stopTimer({ field: progress.label });
    }
  }

  /** An operation takes its turn once, before the first work that a caller can make long: validation, or else the checks. */
  async #takeTurn(request: Hosted, kind: OperationTypeNode): Promise<void> {
    const { progress, checkKind } = request;
    checkKind?.(kind);
    progress.label = 'refused';
    progress.leave ??= await this.#shedding.enter(kind, shareOf(request));
    progress.label = 'invalid';
  }

  readonly #stages: Stages<Hosted> = {
    checkDocument: async ({ document, request, contextValue }) => {
      if (contextValue.transport === 'notice') return;
      checkDocument(document, this.#headroom);
      const kind = getOperationAST(document, request.operationName)?.operation;
      await this.#takeTurn(contextValue, kind ?? OperationTypeNode.QUERY);
    },

    checkOperation: async (hosted) => {
      const { schema, document, operation: definition, source, queryHash, request, contextValue } = hosted;
      const { transport, progress, caller } = contextValue;
      if (!definition) throw noOperation(request.operationName);
      const operation = {
        document,
        definition,
        hash: queryHash,
        textLength: source.length,
        variables: request.variables ?? {},
      };
      progress.operation = operation;
      if (transport === 'notice') return;
      await this.#takeTurn(contextValue, definition.operation);
      checkVariables(schema, operation);
      progress.label = mainFieldOf(operation);
      checkAccess(this.runtime.config, caller, operation);
      checkCost(
        schema,
        this.executor.leftOut(),
        operation,
        this.runtime.config.MAX_QUERY_COST * this.#headroom,
      );
    },

    execute: async (request, hosted) => {
      const { progress } = request;
      const operation = progress.operation as Operation;
      if (request.transport === 'notice') return this.#execute(operation, request, hosted);
      const [kind, field] = [operation.definition.operation, String(progress.label)];
      if (kind === OperationTypeNode.SUBSCRIPTION) {
        if (hosted.schema.getSubscriptionType()) return this.#subscribe(operation, request);
        throw badInput('query', 'is a subscription, and this subgraph has none');
      }
      const { tracer } = this.runtime;
      const execute = (): Promise<ExecutionResult> => this.#execute(operation, request, hosted);
      // A query that reaches a subgraph with no parent is for a notice or for the schema, and is not worth a trace.
      if (!tracer || (!this.isPublic && !request.traceparent && kind === OperationTypeNode.QUERY))
        return execute();
      return traceOperation(tracer, { kind, field }, request, execute);
    },
  };

  async #execute(operation: Operation, request: Request, hosted: HostRequest): Promise<ExecutionResult> {
    const { errors, data } = await this.executor.execute(operation, request, hosted);
    const show = (error: GraphQLError): Shown =>
      new Shown(formatError(this.runtime, request.log, error), error.originalError);
    return { errors: errors && inOrderOf(data, errors.map(show)), data };
  }

  /** Apollo Server has no subscriptions. It gets an empty result, and the stream goes past it. */
  async #subscribe(operation: Operation, request: Hosted): Promise<ExecutionResult> {
    const { id, caller, log, client } = request;
    const runNotice = async (params: Params): Promise<Result> =>
      (await this.run(params, { ...newRequest(id, caller, log), client }, { transport: 'notice' }))
        .result as Result;
    const release = this.admission.subscriptions.take(client);
    const results = await this.executor
      .subscribe(operation, request, runNotice)
      .catch((error: unknown) => this.failure(error, request));
    if (!isStream(results)) {
      release();
      return { errors: results.errors?.map((error) => new Shown(error)) };
    }
    // A subgraph's subscription stands for a client's, which its gateway counts.
    const counted = this.parts.isPublic ? 1 : 0;
    const { subscriptions } = gatewayMetrics(this.runtime);
    subscriptions.inc(counted);
    // A notice that is ready only after the token has expired is not sent.
    const unlessExpired = (result: Result): Promise<Result | null> =>
      Promise.resolve(Date.now() < caller.expiresAt ? result : null);
    request.progress.stream = filterMap(results, unlessExpired, () => {
      release();
      subscriptions.dec(counted);
    });
    return { data: null };
  }
}
