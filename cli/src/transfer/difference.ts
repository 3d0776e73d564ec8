// What `--sync` makes of the difference between a file and the stored rows.
import { UsageError, type BulkConnection, type BulkSession, type Comparison } from '@fanline/platform';
import { subjectKey } from '@fanline/users';
import { quote, toName } from './cells.ts';
import type { ImportOptions } from './options.ts';

const MOST_SHOWN = 20;
const NOT_ENDED = 'missing from the file and not ended, since it has bad rows';

export class Difference {
  readonly tally = { ended: 0, [NOT_ENDED]: 0 };

  constructor(
    private readonly client: BulkConnection,
    private readonly kind: string,
    private readonly options: ImportOptions,
  ) {}

  async show(fate: string, select: string): Promise<void> {
    if (!this.options.sync || !this.options.dryRun) return;
    const text = `SELECT * FROM (${select}) AS shown LIMIT ${MOST_SHOWN + 1}`;
    const { rows } = await this.client.query<unknown[]>({ text, rowMode: 'array' });
    const accounts = await this.client.query<{ id: bigint; subject: string }>(
      'SELECT id, subject FROM users WHERE id = ANY($1::bigint[])',
      [rows.flat().filter((value) => typeof value === 'bigint')],
    );
    const subjects = new Map<unknown, string>(accounts.rows.map(({ id, subject }) => [id, subject]));
    const toText = (value: unknown): string[] =>
      value === null ? [] : [quote(subjects.get(value) ?? value)];
    for (const [index, row] of rows.entries())
      console.log(`${this.kind}: ${fate} ${index < MOST_SHOWN ? row.flatMap(toText).join(' ') : 'and more'}`);
  }

  /** A condition for the rows that the file speaks for: under --as, those of one account. */
  async #scope(): Promise<string> {
    const { sync, as } = this.options;
    if (!sync || as === undefined) return String(sync === true);
    const { rows } = await this.client.query<{ id: bigint }>(
      'SELECT user_id AS id FROM user_keys WHERE key = $1',
      [subjectKey(toName('--as', as, this.options))],
    );
    return rows[0] ? `user_id = ${rows[0].id}` : 'false';
  }

  async findGone(session: BulkSession, rows: Comparison, hasBadRows: boolean): Promise<number> {
    const { stored, given, key, deleted, shown = key } = rows;
    // Citus cannot look for the rows of its shards that a local table lacks, so they are copied first.
    const all = await session.derive(
      'in_scope',
      `SELECT * FROM (${stored}) AS stored WHERE ${await this.#scope()}`,
    );
    let gone = await session.derive(
      'gone',
      `SELECT * FROM in_scope WHERE NOT EXISTS (SELECT FROM (SELECT ${key} FROM ${given}) AS given
        WHERE (${key}) = (${key.replaceAll(/\w+/g, 'in_scope.$&')}))`,
    );
    // Any of them may be the row that a bad one was meant to be.
    if (hasBadRows)
      [this.tally[NOT_ENDED], gone] = [this.tally[NOT_ENDED] + (await session.run('DELETE FROM gone')), 0];
    if (deleted && this.options.sync) gone += await session.run(`INSERT INTO gone ${deleted}`);
    if (gone > all / 10 && !this.options.force) {
      const warning = `--sync would end ${gone} of ${all} stored rows, which is more than a tenth; if the file is whole, pass --force`;
      if (!this.options.dryRun) throw new UsageError(warning);
      session.note(warning);
    }
    await this.show('end', `SELECT ${shown} FROM gone`);
    this.tally.ended += gone;
    return gone;
  }
}
