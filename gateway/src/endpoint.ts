import type { IncomingHttpHeaders } from 'node:http';
import { HeaderMap, type ApolloServer, type HTTPGraphQLHead } from '@apollo/server';
import {
  Budget,
  Busy,
  logCounted,
  LongTexts,
  messageOf,
  Meter,
  newRequest,
  pause,
  SIGNED_OUT,
  WORK,
} from '@fanline/platform';
import type { Authenticate, Caller, Credentials, LongText, Request, Runtime, Share } from '@fanline/platform';
import { OperationTypeNode, type GraphQLFormattedError } from 'graphql';
import { LRUCache } from 'lru-cache';
import { formatError, statusOf } from './errors.ts';
import type { Executor, Params, Result, Results } from './executor.ts';
import { startApolloServer } from './host/apollo-server.ts';
import { Admission, clientOf } from './limits/admission.ts';
import { GATEWAY_HEADROOM, LIMITS, MOST_ESCAPED_BYTES } from './limits/document.ts';
import { gatewayMetrics } from './metrics.ts';
import { BUDGET_HEADER, SHARE_HEADER } from './sources/source.ts';
import { EndpointStages, type AdmittedRequest, type Hosted } from './stages.ts';

interface Arrival extends Pick<AdmittedRequest, 'isGone'> {
  id: string;
  caller: Caller;
  address: string;
  /** Those of this one operation, so not a socket's. */
  headers?: IncomingHttpHeaders;
}

/** How an operation has come. */
interface Via extends Pick<Hosted, 'transport' | 'checkKind'> {
  /** Apollo Server allows only a query if this is GET. */
  method?: string;
  headers?: IncomingHttpHeaders;
}

/** `head` has the status and the headers that Apollo Server and the plugins have chosen. */
export interface Answer {
  result: Result | Results;
  head: HTTPGraphQLHead;
  isMutation: boolean;
}

/** As far as can be told without parsing. A persisted query has no text. */
const mayBeMutation = ({ query }: Params): boolean => !query || /\bmutation\b/.test(query);

export interface EndpointParts {
  authenticate: Authenticate;
  longText?: LongText;
}

/** One GraphQL schema with its limits. Every transport and every notice runs its operations through `run`. */
export class Endpoint {
  readonly admission: Admission;
  readonly bodyLimit: number;
  /** The factor on the limits of a document. */
  readonly headroom: number;
  #host!: ApolloServer<Hosted>;
  #hasStopped = false;
  /** In a subgraph that runs apart, the budgets of the operations that gateways have lately fetched for. */
  readonly #budgets = new LRUCache<string, Budget>({ max: 20_000 });

  /** `isPublic` is false for a subgraph, whose callers are gateways. */
  constructor(
    readonly runtime: Runtime,
    private readonly executor: Executor,
    private readonly parts: EndpointParts & { isPublic: boolean },
  ) {
    this.headroom = parts.isPublic ? 1 : GATEWAY_HEADROOM;
    this.admission = new Admission(runtime.config, parts);
    this.bodyLimit =
      (LIMITS.bodyBytes + MOST_ESCAPED_BYTES * (parts.longText?.extraLength ?? 0)) * this.headroom;
    gatewayMetrics(runtime);
  }

  async start(): Promise<this> {
    this.#host = await startApolloServer(
      this.runtime,
      this.executor,
      new EndpointStages(this, this.executor),
      this.isPublic,
    );
    return this;
  }

  /** An operation whose client has gone holds no connection open, and still needs the stores to end. */
  async stop(): Promise<void> {
    while (!this.admission.isIdle) await pause(10);
    this.#hasStopped = true;
    await this.#host.stop();
  }

  get isPublic(): boolean {
    return this.parts.isPublic;
  }

  get longText(): LongText | undefined {
    return this.parts.longText;
  }

  newBudget(share: Share, longestWaitMs?: number): Budget {
    const meter = new Meter(share, this.runtime.config.OPERATION_TIMEOUT_MS, longestWaitMs);
    if (this.longText)
      meter.longTexts = new LongTexts(this.longText, (bytes) => meter.charge(bytes * WORK.loadedByte));
    return new Budget(meter);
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

  /** Counts one request against its client's limit. A subgraph believes the headers of its gateways. */
  async admit({ id, caller, address, headers = {}, isGone }: Arrival): Promise<AdmittedRequest> {
    const { log, tracer } = this.runtime;
    const fromGateway = (name: string): string | undefined =>
      this.isPublic ? undefined : headers[name]?.toString().slice(0, 36);
    const gatewayShare = fromGateway(SHARE_HEADER);
    // A subgraph sees only its gateway's address, which all signed-out callers have in common.
    const client = clientOf(caller, this.isPublic ? address : gatewayShare);
    await this.admission.countRequest(client);
    const share = this.admission.shareOf(caller, client, gatewayShare);
    const budgetId = fromGateway(BUDGET_HEADER);
    const budget = (budgetId && this.#budgets.get(budgetId)) || this.newBudget(share);
    if (budgetId) this.#budgets.set(budgetId, budget);
    const isBelieved = tracer && (tracer.trustsClients || !this.isPublic);
    return Object.assign(newRequest(id, caller, log.child({ requestId: id }), budget), {
      client,
      share,
      isGone,
      traceparent: isBelieved ? headers.traceparent?.toString() : undefined,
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
    const { meter } = request.budget;
    const mayWrite = mayBeMutation(params);
    // The backend may write in bulk for one account, so its writes do not add up to a heavy caller.
    if (mayWrite && request.caller.isService) request.share = meter.share = this.admission.newShare();
    const { share, isGone } = request;
    const isMutation = (): boolean => progress.operation?.definition.operation === OperationTypeNode.MUTATION;
    meter.watchers.push(isGone);
    let leave: (() => void) | undefined;
    try {
      if (this.#hasStopped) throw new Busy('the process is stopping');
      if (transport !== 'notice') {
        progress.label = 'refused';
        leave = this.admission.enter(share);
        // It waits before any work is done for it. A round can refuse it, so a mutation waits outside the rounds.
        if (share.isBehind && this.isPublic)
          await (mayWrite ? share.restInLine() : meter.inRound(share, WORK.batch, () => Promise.resolve()));
        share.chargeUntilIdle();
        progress.label = undefined;
      }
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
      if (progress.stream && !errors) return { result: progress.stream, head: http, isMutation: false };
      void progress.stream?.return?.();
      return {
        result: { errors, data, extensions: body.singleResult.extensions },
        head: http,
        isMutation: isMutation(),
      };
    } catch (error) {
      void progress.stream?.return?.();
      const result = this.failure(error, request);
      return {
        result,
        head: { status: statusOf(result.errors[0]), headers: new HeaderMap() },
        isMutation: isMutation(),
      };
    } finally {
      leave?.();
      meter.watchers.splice(meter.watchers.indexOf(isGone), 1);
      if (meter.stopped) gatewayMetrics(this.runtime).stopped.inc({ why: meter.stopped.why });
      const isSubscription = progress.operation?.definition.operation === OperationTypeNode.SUBSCRIPTION;
      if (progress.label && !isSubscription) stopTimer({ field: progress.label });
    }
  }
}
