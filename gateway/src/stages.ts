// What an endpoint does at each stage of an operation, as Apollo Server reaches it.
import {
  badInput,
  Budget,
  filterMap,
  newRequest,
  type LongText,
  type Request,
  type Runtime,
  type Share,
} from '@fanline/platform';
import { getOperationAST, GraphQLError, OperationTypeNode, type ExecutionResult } from 'graphql';
import { formatError, inOrderOf, Shown } from './errors.ts';
import { isStream, rootFieldsOf } from './executor.ts';
import type { Executor, HostRequest, Operation, Params, Result, Results } from './executor.ts';
import type { Stages } from './host/apollo-server.ts';
import { checkAccess } from './limits/access.ts';
import type { Admission } from './limits/admission.ts';
import { chargeAnswer, isTooLarge, tooLarge } from './limits/answer.ts';
import { checkCost } from './limits/cost.ts';
import { checkDocument, checkValueCount } from './limits/document.ts';
import { gatewayMetrics } from './metrics.ts';
import { traceOperation } from './trace-operation.ts';
import { checkVariables } from './variables.ts';

export interface AdmittedRequest extends Request {
  /** Whom the limits are counted for: an account or an address. Nobody, if the app's backend calls. */
  client: string | null;
  share: Share;
  /** Whether the client has stopped waiting for the answer. */
  isGone: () => boolean;
}

/** The `contextValue` of plugins. Apollo Server copies it, so the stages note what they find in `progress`. */
export interface Hosted extends AdmittedRequest {
  /** A notice is the query that fills one in. Its subscription has passed the limits, and stands for it in the metrics. */
  transport: 'http' | 'sse' | 'websocket' | 'notice';
  /** Lets a transport refuse a kind of operation, as GET must refuse a mutation. */
  checkKind?: (kind: OperationTypeNode) => void;
  progress: { label?: string; hasTurn?: true; operation?: Operation; stream?: Results };
}

/** What the stages need of their endpoint. */
interface Endpoint {
  runtime: Runtime;
  admission: Admission;
  headroom: number;
  isPublic: boolean;
  longText: LongText | undefined;
  newBudget(share: Share, longestWaitMs: number): Budget;
  failure(thrown: unknown, request: Request): Result;
  run(params: Params, request: AdmittedRequest, via: { transport: 'notice' }): Promise<{ result: object }>;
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

export class EndpointStages implements Stages<Hosted> {
  private readonly runtime: Runtime;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly executor: Executor,
  ) {
    this.runtime = endpoint.runtime;
  }

  /** A query takes its turn once, before the first work that a caller can make long: validation, or else the checks. */
  async #takeTurn({ progress, checkKind, share, budget }: Hosted, kind: OperationTypeNode): Promise<void> {
    checkKind?.(kind);
    if (kind === OperationTypeNode.QUERY && !progress.hasTurn) {
      progress.label = 'refused';
      await this.endpoint.admission.awaitTurn(share);
      progress.hasTurn = true;
      const stopped = budget.meter.stop();
      if (stopped) throw stopped;
      share.chargeUntilIdle();
    }
    progress.label = 'invalid';
  }

  checkDocument: Stages<Hosted>['checkDocument'] = async ({ document, request, contextValue }) => {
    if (contextValue.transport === 'notice') return;
    checkDocument(document, this.endpoint.headroom);
    const kind = getOperationAST(document, request.operationName)?.operation;
    await this.#takeTurn(contextValue, kind ?? OperationTypeNode.QUERY);
  };

  checkOperation: Stages<Hosted>['checkOperation'] = async (hosted) => {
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
    if (this.endpoint.longText) checkValueCount(operation.variables, this.endpoint.headroom);
    checkVariables(schema, operation);
    progress.label = mainFieldOf(operation);
    checkAccess(this.runtime.config, caller, operation);
    // Its answer cannot be refused, so a client that is already past the limit is refused before the writes.
    if (definition.operation === OperationTypeNode.MUTATION)
      this.endpoint.admission.unreadMb.check(contextValue.client, 0);
    checkCost(
      { schema, leftOut: this.executor.leftOut(), longText: this.endpoint.longText },
      operation,
      this.runtime.config.MAX_QUERY_COST * this.endpoint.headroom,
    );
  };

  needsRequest({ progress }: Hosted): boolean {
    const operation = progress.operation as Operation;
    return (
      operation.definition.operation === OperationTypeNode.SUBSCRIPTION ||
      !this.executor.isCompiled(operation)
    );
  }

  async execute(request: Hosted, hosted?: HostRequest): Promise<ExecutionResult> {
    const { progress } = request;
    const operation = progress.operation as Operation;
    if (request.transport === 'notice') return this.#execute(operation, request, hosted);
    const [kind, field] = [operation.definition.operation, String(progress.label)];
    if (kind === OperationTypeNode.SUBSCRIPTION) {
      if (hosted?.schema.getSubscriptionType()) return this.#subscribe(operation, request);
      throw badInput('query', 'is a subscription, and this subgraph has none');
    }
    const { tracer } = this.runtime;
    const execute = (): Promise<ExecutionResult> => this.#execute(operation, request, hosted);
    // A query that reaches a subgraph with no parent is for a notice or for the schema, and is not worth a trace.
    if (!tracer || (!this.endpoint.isPublic && !request.traceparent && kind === OperationTypeNode.QUERY))
      return execute();
    return traceOperation(tracer, { kind, field }, request, execute);
  }

  async #execute(operation: Operation, request: Request, hosted?: HostRequest): Promise<ExecutionResult> {
    const { errors, data } = await this.executor.execute(operation, request, hosted);
    const { meter } = request.budget;
    const { MAX_ANSWER_MB } = this.runtime.config;
    const isMutation = operation.definition.operation === OperationTypeNode.MUTATION;
    const show = (error: GraphQLError): Shown =>
      new Shown(formatError(this.runtime, request.log, error), error.originalError);
    // Each list that was cut off has the same error. A mutation's answer is kept, since it says what was written.
    if (meter.stopped && this.endpoint.isPublic && !isMutation)
      return { errors: [show(meter.stopped)], data: null };
    if (!chargeAnswer(data, meter, MAX_ANSWER_MB) || (isMutation && errors?.some(isTooLarge))) {
      const failedWrites = errors?.filter(
        (error) => isMutation && error.path?.length === 1 && !isTooLarge(error),
      );
      return { errors: [tooLarge(MAX_ANSWER_MB, isMutation), ...(failedWrites ?? [])].map(show), data: null };
    }
    return { errors: errors && inOrderOf(data, errors.map(show)), data };
  }

  /** Apollo Server has no subscriptions. It gets an empty result, and the stream goes past it. */
  async #subscribe(operation: Operation, request: Hosted): Promise<ExecutionResult> {
    const { endpoint } = this;
    const { id, caller, log, client, share, isGone } = request;
    const runNotice = async (params: Params, runner = caller): Promise<Result> => {
      // A refusal would end the stream, so a notice waits behind its caller's other work until its time is up.
      const budget = endpoint.newBudget(share, Infinity);
      const notice = Object.assign(newRequest(id, runner, log, budget), { client, share, isGone });
      return (await endpoint.run(params, notice, { transport: 'notice' })).result as Result;
    };
    // The stream has no limit of time.
    request.budget = new Budget();
    const release = endpoint.admission.subscriptions.take(client);
    const results = await this.executor
      .subscribe(operation, request, runNotice)
      .catch((error: unknown) => endpoint.failure(error, request));
    if (!isStream(results)) {
      release();
      return { errors: results.errors?.map((error) => new Shown(error)) };
    }
    // A subgraph's subscription stands for a client's, which its gateway counts.
    const counted = endpoint.isPublic ? 1 : 0;
    const { subscriptions } = gatewayMetrics(this.runtime);
    subscriptions.inc(counted);
    // A notice that is ready only after the token has expired is not sent.
    const unlessExpired = (result: Result): Result | null => (Date.now() < caller.expiresAt ? result : null);
    request.progress.stream = filterMap(results, unlessExpired, () => {
      release();
      subscriptions.dec(counted);
    });
    return { data: null };
  }
}
