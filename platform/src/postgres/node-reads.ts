// Short reads on Citus. Citus plans a statement anew at every use, once for each shard that it touches, and that costs far more
// than a read by key. So such a read goes past Citus's planner: it runs on the tables of its owner's shard, where Postgres keeps
// its plan. All the reads of a turn that belong to one node go there in a single call of `node-function.ts`.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import pg from 'pg';
import { gathered } from '../process/batch.ts';
import { NODE_FUNCTION, fieldsIn } from './node-function.ts';
import { PARSERS } from './parsers.ts';
import { rowsOf } from './rows.ts';
import { readShards, shardOf, type Shard } from './shard-map.ts';
import { toText, type OfEach, type Statement, type Value } from './statement.ts';

const READS_IN_A_CALL = 200;
const MAP_LIFE_MS = 10_000;

interface Described {
  name: string;
  text: string;
  fields: pg.FieldDef[];
  parsers: ((text: string) => unknown)[];
}

/** The values of a statement for one shard, and one of the owners that they name. */
interface Part {
  shard: Shard;
  ownerId: bigint;
  values: unknown[];
}

type Read = Part & { described: Described };

/** The text of each row; null if the read did not run, because a shard has moved. */
type Answer = string[] | null;

interface Server {
  query<Row extends object>(statement: Statement<Row>, values: unknown[]): Promise<Row[]>;
  connections: pg.Pool;
}

const hasFunction: Statement<object> = { text: `SELECT WHERE to_regproc('${NODE_FUNCTION}') IS NOT NULL` };

const callFunction: Statement<{ answers: string[][] | null }> = {
  name: 'read-on-node',
  text: `SELECT ${NODE_FUNCTION}($1, $2, $3, $4, $5, $6) AS answers`,
};

/** Gives the columns of a read and no rows. Postgres never plans the inner part, so Citus accepts any join there. */
const describeSql = (text: string): string =>
  `SELECT * FROM (SELECT * FROM (${text}) AS whole OFFSET 0) AS unplanned WHERE false`;

const toLiteral = (value: unknown): string => pg.escapeLiteral(toText(value as Value));

function partsOf(shards: Shard[], { lists, ownerAt }: OfEach, values: unknown[]): Part[] {
  const parts = new Map<Shard, Part>();
  const owners = (lists === 0 ? [values[ownerAt]] : values[ownerAt]) as (bigint | string)[];
  for (const [index, owner] of owners.entries()) {
    const ownerId = BigInt(owner);
    const shard = shardOf(shards, ownerId);
    let part = parts.get(shard);
    if (!part)
      parts.set(
        shard,
        (part = { shard, ownerId, values: values.map((value, at) => (at < lists ? [] : value)) }),
      );
    for (let at = 0; at < lists; at++) (part.values[at] as unknown[]).push((values[at] as unknown[])[index]);
  }
  return [...parts.values()];
}

export class NodeReads {
  readonly #batches = new Map<number, (read: Read) => Promise<Answer>>();
  /** It is empty until `fanline migrate --citus` has run. */
  readonly #map = new LRUCache<'shards', Shard[]>({
    max: 1,
    ttl: MAP_LIFE_MS,
    ignoreFetchAbort: true,
    fetchMethod: async () =>
      (await this.server.query(hasFunction, [])).length > 0 ? this.server.query(readShards, []) : [],
  });
  /** By its text. */
  readonly #described = new LRUCache<string, Described, number>({
    max: 1000,
    fetchMethod: async (text, _stale, { context: count }) => {
      const { fields } = await this.server.connections.query(
        describeSql(text),
        Array<null>(count).fill(null),
      );
      const parsers = fields.map(
        ({ dataTypeID }) => PARSERS.getTypeParser(dataTypeID) as unknown as Described['parsers'][0],
      );
      return { name: `fanline_${hash('sha1', text)}`, text, fields, parsers };
    },
  });

  constructor(private readonly server: Server) {}

  async #call(reads: readonly Read[]): Promise<Answer[]> {
    const statements = [...new Set(reads.map(({ described }) => described))];
    const [result] = await this.server.query(callFunction, [
      reads[0]?.ownerId,
      statements.map(({ name }) => name),
      statements.map(({ text }) => text),
      reads.map(({ shard }) => shard.id),
      reads.map(({ described }) => statements.indexOf(described) + 1),
      reads.map(({ values }) => `(${values.map(toLiteral).join()})`),
    ]);
    if (!result?.answers) this.#map.clear();
    return result?.answers ?? reads.map(() => null);
  }

  #read(read: Read): Promise<Answer> {
    const { node } = read.shard;
    let batch = this.#batches.get(node);
    if (!batch) this.#batches.set(node, (batch = gathered(READS_IN_A_CALL, (reads) => this.#call(reads))));
    return batch(read);
  }

  async lookUp<Row extends object>(
    statement: Statement<Row>,
    ofEach: OfEach,
    values: unknown[],
  ): Promise<Row[]> {
    const shards = this.#map.get('shards') ?? (await this.#map.forceFetch('shards'));
    if (shards.length === 0) return this.server.query(statement, values);
    const { text } = statement;
    const described =
      this.#described.get(text) ?? (await this.#described.forceFetch(text, { context: values.length }));
    const answers = await Promise.all(
      partsOf(shards, ofEach, values).map((part) => this.#read({ described, ...part })),
    );
    const { fields, parsers } = described;
    const rows: unknown[][] = [];
    for (const answer of answers) {
      if (!answer) return this.server.query(statement, values);
      for (const row of answer)
        rows.push(fieldsIn(row).map((field, at) => (field === null ? null : parsers[at]?.(field))));
    }
    return rowsOf({ fields, rows }) as Row[];
  }
}
