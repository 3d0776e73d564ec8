import type { Logger } from 'pino';
import type { Platform } from '../platform.ts';
import type { Caller } from '../sign-in/tokens.ts';
import { Budget } from './budget.ts';

/** One operation of one caller. Subgraphs in the same process share its loaded rows and its budget. */
export interface Request {
  id: string;
  caller: Caller;
  log: Logger;
  loaded: Map<object, unknown>;
  budget: Budget;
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
}

/** Computes a value once in a request, or once after each of its mutations. */
export function perRequest<Value>(create: (context: Context) => Value): (context: Context) => Value {
  return (context) => {
    if (!context.loaded.has(create)) context.loaded.set(create, create(context));
    return context.loaded.get(create) as Value;
  };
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
