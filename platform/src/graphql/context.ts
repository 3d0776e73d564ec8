import type { Logger } from 'pino';
import type { Watch } from '../memory/watch.ts';
import { upToDate, type Platform } from '../platform.ts';
import { SIGNED_OUT, type Caller } from '../sign-in/tokens.ts';
import { Budget } from './budget.ts';

/** One operation of one caller. Subgraphs in the same process share its loaded rows and its budget. */
export interface Request {
  id: string;
  caller: Caller;
  log: Logger;
  loaded: Map<object, unknown>;
  budget: Budget;
  /** While tracing is on: the parent of the spans that are started for this request, here or in a subgraph. */
  traceparent?: string;
}

export const newRequest = (id: string, caller: Caller, log: Logger, budget = new Budget()): Request => ({
  id,
  caller,
  log,
  loaded: new Map(),
  budget,
});

export interface Context extends Request {
  platform: Platform;
  /** Only a query takes shared rows from memory. A write never decides by those. */
  isQuery?: boolean;
  watch?: Watch;
  /** Set in a read that a subscription repeats when this ends. It has own rows too, by the names that their writes give them. */
  liveWatch?: Watch;
}

/** For work that no request has asked for, so that it can use the loaders and the rules. `id` names that work. */
export const backgroundContext = (platform: Platform, id: string): Context => ({
  ...newRequest(id, SIGNED_OUT, platform.log),
  platform,
});

/** Computes a value once in a request, or once after each of its mutations. */
export function perRequest<Value>(create: (context: Context) => Value): (context: Context) => Value {
  return (context) => {
    if (!context.loaded.has(create)) context.loaded.set(create, create(context));
    return context.loaded.get(create) as Value;
  };
}

const platformOfQuery = perRequest(({ platform }) => upToDate(platform));

/** The context in which a query, or a gateway's fetch for one, runs. All of a request's fetches read from one server. */
export async function queryContext(request: Request, platform: Platform): Promise<Context> {
  const context = { isQuery: true, ...request, platform };
  if (platform.replicas) context.platform = await platformOfQuery(context);
  return context;
}

/** As `perRequest`, with one value for each key. */
export function perRequestByKey<Key, Value>(): (context: Context, key: Key, create: () => Value) => Value {
  const valuesOf = perRequest(() => new Map<Key, Value>());
  return (context, key, create) => {
    const values = valuesOf(context);
    if (!values.has(key)) values.set(key, create());
    return values.get(key) as Value;
  };
}
