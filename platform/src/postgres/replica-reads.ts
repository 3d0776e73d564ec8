import type { Database } from './database.ts';
import type { Pool } from './pool.ts';
import type { Statement } from './statement.ts';

/**
 * The database for queries that may use one replica. A read that fails there is sent to the primary, and so are all
 * later ones. A query may rely on its second read being no older than its first, so it must never go back to the replica.
 * Prisma calls are the exception: they always read the primary, so a later statement may see an earlier moment than they did.
 */
export class ReplicaReads implements Database {
  readonly prisma: Database['prisma'];
  readonly coordinator: Database['coordinator'];
  readonly isPlain = true;
  readonly isOnWorkerNode = false;
  #replica: Pool | null;

  constructor(
    readonly primary: Database,
    replica: Pool,
    private readonly onFailure: (error: unknown) => void,
  ) {
    ({ prisma: this.prisma, coordinator: this.coordinator } = primary);
    this.#replica = replica;
  }

  get lostConnections(): number {
    return this.primary.lostConnections;
  }

  get isClosed(): boolean {
    return this.primary.isClosed;
  }

  leaveReplica(): void {
    this.#replica = null;
  }

  #read<Row extends object>(
    way: 'query' | 'lookUp',
    statement: Statement<Row>,
    values: unknown[],
  ): Promise<Row[]> {
    if (!this.#replica) return this.primary[way](statement, ...values);
    return this.#replica[way](statement, values).catch((error: unknown) => {
      if (this.#replica) this.onFailure(error);
      this.leaveReplica();
      return this.primary[way](statement, ...values);
    });
  }

  query: Database['query'] = (statement, ...values) => this.#read('query', statement, values);
  lookUp: Database['lookUp'] = (statement, ...values) => this.#read('lookUp', statement, values);
  commitAfter: Database['commitAfter'] = (locks, call) => this.primary.commitAfter(locks, call);
  transaction: Database['transaction'] = (work, options) => this.primary.transaction(work, options);
  close = (): Promise<void> => this.primary.close();
}
