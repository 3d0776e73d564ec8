import type { IncomingHttpHeaders } from 'node:http';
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
import { OperationTypeNode, type GraphQLFormattedError } from 'graphql';
import { LRUCache } from 'lru-cache';
import { Documents } from './documents.ts';
import { errorsIn, formatError, inOrderOf } from './errors.ts';
import {
  isStream,
  rootFieldsOf,
  type Executor,
  type Operation,
  type Params,
  type Result,
  type Results,
} from './executor.ts';
import { checkAccess } from './limits/access.ts';
import { Admission, clientOf } from './limits/admission.ts';
import { checkCost } from './limits/cost.ts';
import { GATEWAY_HEADROOM, LIMITS } from './limits/document.ts';
import { Shedding } from './limits/shedding.ts';
import { gatewayMetrics } from './metrics.ts';
import { PersistedQueries } from './persisted-queries.ts';
import { traceOperation } from './trace-operation.ts';

export interface AdmittedRequest extends Request {
  client: string | null;
}

interface RunOptions {
  /** Lets a transport refuse a kind of operation, as GET must refuse a mutation. */
  checkKind?: (kind: OperationTypeNode) => void;
  /** The query that fills in a notice. Its subscription has passed the limits, and stands for it in the metrics. */
  isNotice?: boolean;
}

/**
 * Names an operation in metrics and traces. It is valid, so the name comes from the schema and not from the client.
 * An alert watches `feed`, so that name wins over whatever is selected beside it.
 */
function mainFieldOf(operation: Operation): string {
  const names = rootFieldsOf(operation).filter((name) => name !== '__typename');
  return names.includes('feed') ? 'feed' : (names[0] ?? '__typename');
}

/** One GraphQL schema with its limits. Every transport and every notice runs its operations through `run`. */
export class Endpoint {
  readonly admission: Admission;
  readonly bodyLimit: number;
  readonly #shedding: Shedding;
  readonly #documents: Documents;
  readonly #noticeDocuments = new Documents(GATEWAY_HEADROOM);
  readonly #persisted = new PersistedQueries();
  readonly #mostCost: number;
  /** In a subgraph that runs apart, the budgets of the operations that gateways have lately fetched for. */
  readonly #budgets = new LRUCache<string, Budget>({ max: 20_000, memoMethod: () => new Budget() });

  /** `isPublic` is false for a subgraph, whose callers are gateways. */
  constructor(
    readonly runtime: Runtime,
    readonly executor: Executor,
    private readonly parts: { authenticate: Authenticate; isPublic: boolean },
  ) {
    const headroom = parts.isPublic ? 1 : GATEWAY_HEADROOM;
    this.admission = new Admission(runtime.config, parts);
    this.bodyLimit = LIMITS.bodyBytes * headroom;
    this.#shedding = new Shedding(runtime.config.MAX_IN_FLIGHT);
    this.#documents = new Documents(headroom);
    this.#mostCost = runtime.config.MAX_QUERY_COST * headroom;
    gatewayMetrics(runtime);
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
    return {
      ...newRequest(id, caller, this.runtime.log.child({ requestId: id }), shared),
      client,
      traceparent,
    };
  }

  /** What was thrown, as a result that the client may see. */
  failure(
    thrown: unknown,
    request?: Request,
  ): { errors: [GraphQLFormattedError, ...GraphQLFormattedError[]] } {
    const format = (error: unknown): GraphQLFormattedError =>
      formatError(this.runtime, request?.log ?? this.runtime.log, error);
    const [first, ...others] = errorsIn(thrown);
    return { errors: [format(first), ...others.map(format)] };
  }

  /** Applies the limits and runs an operation. If it is refused before it starts, this throws; see `failure`. */
  async run(
    params: Params,
    request: AdmittedRequest,
    { checkKind, isNotice }: RunOptions = {},
  ): Promise<Result | Results> {
    const schema = this.executor.schema();
    const documents = isNotice ? this.#noticeDocuments : this.#documents;
    const operation = documents.parse(schema, this.#persisted.textOf(params), params);
    const kind = operation.definition.operation;
    checkKind?.(kind);
    if (isNotice) {
      documents.validate(schema, operation);
      return this.#execute(operation, request);
    }
    // The time includes the wait for a turn, which is most of what a client feels when the server is busy.
    const stopTimer = gatewayMetrics(this.runtime).duration.startTimer();
    const labels = { field: 'refused' };
    try {
      return await this.#shedding.run(kind, shareOf(request), () => {
        labels.field = 'invalid';
        documents.validate(schema, operation);
        labels.field = mainFieldOf(operation);
        checkAccess(this.runtime.config, request.caller, operation);
        checkCost(schema, this.executor.leftOut(), operation, this.#mostCost);
        this.#persisted.remember(params, operation.hash);
        return kind === OperationTypeNode.SUBSCRIPTION
          ? this.#subscribe(operation, request)
          : this.#executeInSpan(operation, request);
      });
    } finally {
      if (kind !== OperationTypeNode.SUBSCRIPTION) stopTimer(labels);
    }
  }

  #executeInSpan(operation: Operation, request: Request): Promise<Result> {
    const { tracer } = this.runtime;
    const kind = operation.definition.operation;
    // A query that reaches a subgraph with no parent is for a notice or for the schema, and is not worth a trace.
    if (!tracer || (!this.isPublic && !request.traceparent && kind === OperationTypeNode.QUERY))
      return this.#execute(operation, request);
    return traceOperation(tracer, { kind, field: mainFieldOf(operation) }, request, (traced) =>
      this.#execute(operation, traced),
    );
  }

  async #execute(operation: Operation, request: Request): Promise<Result> {
    const { errors, data, extensions } = await this.executor.execute(operation, request);
    return {
      errors:
        errors &&
        inOrderOf(
          data,
          errors.map((error) => formatError(this.runtime, request.log, error)),
        ),
      data,
      extensions,
    };
  }

  async #subscribe(operation: Operation, request: AdmittedRequest): Promise<Result | Results> {
    if (!this.executor.schema().getSubscriptionType())
      throw badInput('query', 'is a subscription, and this subgraph has none');
    const { id, caller, log, client } = request;
    const runNotice = (params: Params): Promise<Result> =>
      this.run(params, { ...newRequest(id, caller, log), client }, { isNotice: true }).then(
        (result) => result as Result,
        (error: unknown) => this.failure(error, request),
      );
    const release = this.admission.subscriptions.take(client);
    const results = await this.executor
      .subscribe(operation, request, runNotice)
      .catch((error: unknown) => this.failure(error, request));
    if (!isStream(results)) {
      release();
      return results;
    }
    // A subgraph's subscription stands for a client's, which its gateway counts.
    const counted = this.parts.isPublic ? 1 : 0;
    const { subscriptions } = gatewayMetrics(this.runtime);
    subscriptions.inc(counted);
    // A notice that is ready only after the token has expired is not sent.
    const unlessExpired = (result: Result): Promise<Result | null> =>
      Promise.resolve(Date.now() < caller.expiresAt ? result : null);
    return filterMap(results, unlessExpired, () => {
      release();
      subscriptions.dec(counted);
    });
  }
}
