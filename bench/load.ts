import { Agent, request } from 'node:http';
import { pause } from '@fanline/platform';

const CONNECTIONS = 16;
const agent = new Agent({ keepAlive: true, maxSockets: 2500, maxFreeSockets: 2500, timeout: 4000 });

export class Shed extends Error {}

/** The response's body. Any GraphQL error is a failure. */
export function send(port: number, token: string, body: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const headers = { 'content-type': 'application/json', authorization: token && `Bearer ${token}` };
    request({ host: '127.0.0.1', port, path: '/graphql', method: 'POST', agent, headers }, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
      response.on('end', () => {
        if (response.statusCode === 200 && !text.includes('"errors":')) resolve(text);
        else
          reject(
            new (text.includes('"UNAVAILABLE"') ? Shed : Error)(
              `HTTP ${response.statusCode}: ${text.slice(0, 300)}`,
            ),
          );
      });
    })
      .on('error', reject)
      .end(body);
  });
}

export type Operation = (turn: number) => Promise<unknown>;

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? NaN;

/** Keeps `atOnce` requests in flight while `goesOn`, and returns how many it made. */
export async function keepBusy(
  operation: Operation,
  goesOn: (turn: number) => boolean,
  atOnce = CONNECTIONS,
): Promise<number> {
  let turns = 0;
  const connection = async (): Promise<void> => {
    while (goesOn(turns)) await operation(turns++);
  };
  await Promise.all(Array.from({ length: atOnce }, connection));
  return turns;
}

export interface Outcome {
  turn: number;
  ms: number;
  error?: unknown;
}

/** Starts operations on a fixed schedule, and times each from when it was due, so that a stall cannot hide. */
export async function atRate(
  operation: (turn: number, dueAt: number) => Promise<unknown>,
  perSecond: number,
  seconds: number,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const total = Math.floor(perSecond * seconds);
  const startedAt = performance.now();
  for (let turn = 0; turn < total; turn++) {
    const dueAt = startedAt + (turn * 1000) / perSecond;
    while (performance.now() < dueAt) await pause(dueAt - performance.now());
    if (turn % 16 === 0) await new Promise(setImmediate);
    const record = (error?: unknown): number => outcomes.push({ turn, ms: performance.now() - dueAt, error });
    operation(turn, dueAt).then(() => record(), record);
  }
  while (outcomes.length < total) await pause(10);
  return outcomes;
}

export function latencies(outcomes: Outcome[]): number[] {
  for (const { error } of outcomes) if (error) throw error;
  return outcomes.map(({ ms }) => ms);
}

/** The operations that the server refused. Any other error is thrown. */
export function refusals(outcomes: Outcome[]): Outcome[] {
  for (const { error } of outcomes) if (error && !(error instanceof Shed)) throw error;
  return outcomes.filter(({ error }) => error);
}

export const percentRefused = (outcomes: Outcome[]): number =>
  (100 * refusals(outcomes).length) / outcomes.length;

/** Over all outcomes, refusals included. */
export const percentileMs = (outcomes: Outcome[], share: number): number =>
  percentile(
    outcomes.map(({ ms }) => ms),
    share,
  );

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}
