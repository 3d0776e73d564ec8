import type { Prisma } from '@fanline/prisma';
import { PrismaPg } from '@prisma/adapter-pg';
import type pg from 'pg';
import { Outage } from '../errors/outage.ts';
import type { Pool } from './pool.ts';

// Never sent to Postgres. The adapter answers it with the transaction's number, in place of a row count.
const WHICH_TRANSACTION = '-- which transaction';

/** Prisma's adapter for `pg`, which also lends out the connection of an open transaction for named statements. */
export class LendingAdapter {
  readonly provider = 'postgres';
  readonly adapterName = '@prisma/adapter-pg';
  readonly #transactions = new Map<number, pg.ClientBase>();
  #started = 0;

  /** Prisma calls `open` before its first query, and again if that fails. */
  constructor(private readonly open: () => Promise<Pool>) {}

  async connect(): ReturnType<PrismaPg['connect']> {
    const { connections, target } = await this.open();
    const adapter = await new PrismaPg(connections, { schema: target.schema }).connect();
    const start = adapter.startTransaction.bind(adapter);
    adapter.startTransaction = async (isolationLevel) => {
      const transaction = await start(isolationLevel);
      const number = (this.#started = (this.#started + 1) % 2 ** 31);
      this.#transactions.set(number, (transaction as unknown as { client: pg.ClientBase }).client);
      const execute = transaction.executeRaw.bind(transaction);
      transaction.executeRaw = (query) => {
        if (query.sql === WHICH_TRANSACTION) return Promise.resolve(number);
        if (query.sql === 'COMMIT' || query.sql === 'ROLLBACK') this.#transactions.delete(number);
        return execute(query);
      };
      return transaction;
    };
    return adapter;
  }

  /**
   * Returns a function that gives the transaction's connection. That function throws once Prisma has ended the
   * transaction, as it does at a time limit, since the connection then belongs to other work.
   */
  async borrow(transaction: Prisma.TransactionClient): Promise<() => pg.ClientBase> {
    const number = await transaction.$executeRawUnsafe(WHICH_TRANSACTION);
    return () => {
      const client = this.#transactions.get(number);
      if (!client) throw new Outage('The transaction has ended');
      return client;
    };
  }
}
