// What a feature's `load` may ask about its file, and what `--sync` makes of the difference between that and the stored rows.
import { UsageError, type BulkSession, type Comparison } from '@fanline/platform';
import { quote, toName } from './cells.ts';
import type { Faults } from './faults.ts';
import type { Input } from './input.ts';
import type { Records } from './reading/records.ts';
import { accountIdOf, Session, type Run } from './session.ts';

const MOST_SHOWN = 20;
const NOT_ENDED = 'missing from the file and not ended, since it has bad rows';

export class FileSession extends Session implements BulkSession {
  readonly isSync: boolean;
  readonly isExport: boolean;
  readonly isOwnList: boolean;
  readonly onlyHides: boolean;
  readonly keepsOrphans: boolean;
  /** Those of the header, and of every row that has been staged. */
  readonly columns: Set<string>;
  readonly tally = { ended: 0, [NOT_ENDED]: 0 };

  constructor(
    run: Run,
    readonly input: Input,
    readonly records: Records,
    readonly faults: Faults,
  ) {
    super(run);
    this.isSync = input.options.sync === true;
    this.isExport = input.exportedRows !== undefined;
    this.isOwnList = input.options.as !== undefined && !records.isIncoming;
    this.onlyHides = input.kind.onlyHides === true;
    this.keepsOrphans = input.options.keepOrphans === true;
    this.columns = new Set(records.columns);
  }

  hasColumn(column: string): boolean {
    return this.columns.has(column);
  }

  refuseUnknownColumns(): void {
    this.records.refuseUnknown?.();
  }

  note(text: string): void {
    this.input.say(text);
  }

  async reject(select: string): Promise<number> {
    const found = await this.create(
      'faults',
      `(line, fault) AS SELECT DISTINCT ON (1) * FROM (${select}) AS found ORDER BY 1, 2`,
    );
    if (found === 0) return 0;
    const before = this.faults.count;
    for await (const rows of this.read<{ line: bigint; fault: string }>(
      'SELECT line, fault FROM faults WHERE line IN (SELECT line FROM staged) ORDER BY line',
    ))
      for (const { line, fault } of rows) this.faults.onFault(Number(line), fault);
    await this.run('DELETE FROM staged USING faults WHERE staged.line = faults.line');
    return this.faults.count - before;
  }

  async show(fate: string, select: string): Promise<void> {
    const { kind, options } = this.input;
    if (!options.sync || !options.dryRun) return;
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
      console.log(`${kind.name}: ${fate} ${index < MOST_SHOWN ? row.flatMap(toText).join(' ') : 'and more'}`);
  }

  /** A condition for the rows that the file speaks for: under --as, those of one account. */
  async #scope(): Promise<string> {
    const { options } = this.input;
    if (!this.isSync || options.as === undefined) return String(this.isSync);
    const id = await accountIdOf(this.client, toName('--as', options.as, options));
    return id === undefined ? 'false' : `user_id = ${id}`;
  }

  async findGone({ stored, given, key, deleted, shown = key }: Comparison): Promise<number> {
    // Citus cannot look for the rows of its shards that a local table lacks, so they are copied first.
    const all = await this.derive(
      'in_scope',
      `SELECT * FROM (${stored}) AS stored WHERE ${await this.#scope()}`,
    );
    let gone = await this.derive(
      'gone',
      `SELECT * FROM in_scope WHERE NOT EXISTS (SELECT FROM (SELECT ${key} FROM ${given}) AS given
        WHERE (${key}) = (${key.replaceAll(/\w+/g, 'in_scope.$&')}))`,
    );
    // Any of them may be the row that a bad one was meant to be.
    if (this.faults.count > 0)
      [this.tally[NOT_ENDED], gone] = [this.tally[NOT_ENDED] + (await this.run('DELETE FROM gone')), 0];
    if (deleted && this.isSync) gone += await this.run(`INSERT INTO gone ${deleted}`);
    if (gone > all / 10 && !this.input.options.force) {
      const warning = `--sync would end ${gone} of ${all} stored rows, which is more than a tenth; if the file is whole, pass --force`;
      if (!this.input.options.dryRun) throw new UsageError(warning);
      this.note(warning);
    }
    await this.show('end', `SELECT ${shown} FROM gone`);
    this.tally.ended += gone;
    return gone;
  }
}
