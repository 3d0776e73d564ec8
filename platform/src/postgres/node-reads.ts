// Short reads on Citus. A statement over several accounts is planned anew for each of their shards, so its cost grows with
// the number of shards. A node does keep the plan of a read that names one account in one table. So such a statement is
// split into one read for each account, and all the reads of a turn that belong to one node go there in a single call.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import pg from 'pg';
import { batched } from '../process/batch.ts';
import { NODE_FUNCTION, fieldsIn } from './node-function.ts';
import { PARSERS } from './parsers.ts';
import { rowsOf } from './rows.ts';
import { nodeOf, readShards, type Shard } from './shard-map.ts';
import { toText, type OfEach, type Statement, type Value } from './statement.ts';

/** With more accounts than this for each shard, planning once for each shard is cheaper. */
const MOST_FOR_A_SHARD = 16;
const READS_IN_A_CALL = 400;
const MAP_LIFE_MS = 10_000;

interface Prepared {
  name: string;
  text: string;
  fields: pg.FieldDef[];
  parsers: ((text: string) => unknown)[];
}

interface Read {
  prepared: Prepared;
  ownerId: bigint;
  command: string;
}

interface Server {
  query<Row extends object>(statement: Statement<Row>, values: unknown[]): Promise<Row[]>;
  connections: pg.Pool;
}

const hasFunction: Statement<object> = { text: `SELECT WHERE to_regproc('${NODE_FUNCTION}') IS NOT NULL` };

const callFunction: Statement<{ answer: (string | null)[] }> = {
  // With no name, it is planned with its values, which Citus needs to choose the node.
  text: `SELECT ${NODE_FUNCTION}($1::bigint, $2::text[], $3::text[], $4::text[]) AS answer`,
};

const toLiteral = (value: unknown): string => pg.escapeLiteral(toText(value as Value));

export class NodeReads {
  readonly #batches = new Map<number | undefined, (read: Read) => Promise<string[]>>();
  /** It is empty until `fanline migrate --citus` has run. */
  readonly #map = new LRUCache<'shards', Shard[]>({
    max: 1,
    ttl: MAP_LIFE_MS,
    fetchMethod: async () =>
      (await this.server.query(hasFunction, [])).length > 0 ? this.server.query(readShards, []) : [],
  });
  /** By its text. A read with null for every parameter reaches no shard, and tells the types of its columns. */
  readonly #prepared = new LRUCache<string, Prepared, number>({
    max: 1000,
    fetchMethod: async (text, _stale, { context: count }) => {
      const { fields } = await this.server.connections.query(text, Array<null>(count).fill(null));
      const parsers = fields.map(
        ({ dataTypeID }) => PARSERS.getTypeParser(dataTypeID) as unknown as Prepared['parsers'][0],
      );
      return { name: `fanline_${hash('sha1', this.schema + text)}`, text, fields, parsers };
    },
  });

  constructor(
    private readonly server: Server,
    private readonly schema: string,
  ) {}

  async #call(reads: readonly Read[]): Promise<string[][]> {
    const statements = [...new Set(reads.map(({ prepared }) => prepared))];
    const commands = [...new Set(reads.map(({ command }) => command))];
    const [result] = await this.server.query(callFunction, [
      reads[0]?.ownerId,
      statements.map(({ name }) => name),
      statements.map(({ text }) => text),
      commands,
    ]);
    const answers = new Map(commands.map((command): [string, string[]] => [command, []]));
    let at = 0;
    for (const row of result?.answer ?? []) {
      if (row === null) at++;
      else answers.get(String(commands[at]))?.push(row);
    }
    return reads.map(({ command }) => answers.get(command) ?? []);
  }

  #read(node: number | undefined, read: Read): Promise<string[]> {
    let batch = this.#batches.get(node);
    if (!batch) this.#batches.set(node, (batch = batched(READS_IN_A_CALL, (reads) => this.#call(reads))));
    return batch(read);
  }

  async lookUp<Row extends object>(
    statement: Statement<Row>,
    { text, lists = 1, ownerAt = 0 }: OfEach,
    values: unknown[],
  ): Promise<Row[]> {
    const count = lists === 0 ? 1 : (values[0] as unknown[]).length;
    const shards = await this.#map.forceFetch('shards');
    if (count > MOST_FOR_A_SHARD * shards.length) return this.server.query(statement, values);
    const prepared = await this.#prepared.forceFetch(text, { context: values.length });
    const shared = values.slice(lists).map(toLiteral);
    const answers = await Promise.all(
      Array.from({ length: count }, (_none, index) => {
        const own = values.slice(0, lists).map((list) => (list as unknown[])[index]);
        const ownerId = BigInt((lists === 0 ? values : own)[ownerAt] as bigint | string);
        const command = `EXECUTE ${prepared.name}(${[...own.map(toLiteral), ...shared].join()})`;
        return this.#read(nodeOf(shards, ownerId), { prepared, ownerId, command });
      }),
    );
    const rows = answers
      .flat()
      .map((row) =>
        fieldsIn(row).map((field, at) => (field === null ? null : prepared.parsers[at]?.(field))),
      );
    return rowsOf({ fields: prepared.fields, rows }) as Row[];
  }
}
