// The record of moderation moves row for row, in the form that an export writes. Each row is about a target, and names it and
// any account by its id in the API, since a reporter or a moderator may have been erased.
import { isoTimeSql, RowFault } from '@fanline/platform';
import type { BulkSession, ImportRow, StagedValue, Tally, Transfer } from '@fanline/platform';
import { isNotDeletedSql, moderationGate, NAME_TYPE } from '@fanline/users';
import { parseTarget } from './targets.ts';

export interface Column {
  type: string;
  /** Its name in the table, if the file has another. */
  stored?: string;
  read(row: ImportRow, name: string): StagedValue;
  /** `ownerId` is set for one person's export. */
  exportSql?(stored: string, ownerId?: bigint): string;
  isOptional?: boolean;
}

export const TIME: Column = {
  type: 'timestamptz(3)',
  read: (row, name) => row.time(name),
  exportSql: (stored) => isoTimeSql(stored),
};
export const BOOLEAN: Column = { type: 'boolean', read: (row, name) => row.boolean(name) };
export const TEXT: Column = { type: NAME_TYPE, read: (row, name) => row.text(name) ?? null };

/** `parse` gives null for text that is not as expected. */
export const parsed = (
  type: string,
  expected: string,
  parse: (text: string, row: ImportRow) => StagedValue,
): Column => ({
  type,
  read(row, name) {
    const text = row.text(name);
    const value = text === undefined ? null : parse(text, row);
    if (text !== undefined && value === null) throw new RowFault(`${name} must be ${expected}`);
    return value;
  },
});

export const optional = (column: Column): Column => ({ isOptional: true, ...column });

interface Records {
  /** Of the table, and of the kind of file. */
  name: string;
  /** The first of them completes the table's key. */
  columns: Record<string, Column>;
  /** The stored columns that never change. A row that differs in one is another row under the same key. */
  fixed?: string[];
  /** Runs once the rows of `staged` have been checked, and before they are stored. */
  prepare?(session: BulkSession): Promise<unknown>;
  /** Runs if any row has changed. */
  finish?(session: BulkSession): Promise<unknown>;
  /** What one person's export has, if anything. */
  own?: { columns: string[]; where(ownerId: bigint): string };
}

const storedNames = ({ columns }: Records): string[] =>
  Object.entries(columns).map(([name, { stored = name }]) => stored);

/** Leaves one row for each key in `staged`, and returns how many others only repeated it. */
async function checkRows(session: BulkSession, key: string, all: string): Promise<number> {
  const laterSql = (columns: string): string =>
    `(SELECT line, min(line) OVER (PARTITION BY ${columns}) AS first FROM staged) AS rows WHERE line > first`;
  const repeats = await session.run(`DELETE FROM staged WHERE line IN (SELECT line FROM ${laterSql(all)})`);
  await session.reject(
    `SELECT line, 'line ' || first || ' is the same row with other content' FROM ${laterSql(key)}`,
  );
  await session.derive(
    'known',
    `SELECT line FROM staged JOIN users ON id = owner_id WHERE NOT deleted AND target_id !~ '^s'`,
  );
  await session.run(
    `INSERT INTO known SELECT line FROM staged JOIN spaces ON id = owner_id WHERE target_id ~ '^s'`,
  );
  await session.reject(`SELECT line, 'target belongs to no account or space here; import users and spaces first'
    FROM staged WHERE NOT EXISTS (SELECT FROM known WHERE line = staged.line)`);
  return repeats;
}

/** Only `--sync` changes or removes a stored row. */
async function load(session: BulkSession, records: Records): Promise<Tally> {
  const { name: table, columns, fixed = [] } = records;
  const names = ['owner_id', 'target_id', ...storedNames(records)];
  const [key, all] = [names.slice(0, 3).join(), names.join()];
  const given = Object.entries(columns).flatMap(([name, { stored = name }]) =>
    session.hasColumn(name) ? stored : [],
  );
  const differs = (some: string[]): string =>
    ['false', ...some.map((column) => `staged.${column} IS DISTINCT FROM stored.${column}`)].join(' OR ');
  const isRowOf = (other: string): string =>
    key.replaceAll(/\w+/g, `stored.$& = ${other}.$&`).replaceAll(',', ' AND ');

  if ((await session.count('staged')) > 0) await moderationGate(session);
  const repeats = await checkRows(session, key, all);
  await records.prepare?.(session);
  await session.derive(
    'matched',
    `SELECT line, ${differs(given)} AS differs, ${differs(fixed)} AS is_other FROM staged JOIN ${table} stored USING (${key})`,
  );
  await session.reject(`SELECT line, 'this database has another row in its place; restore into an empty one, or pass --sync'
    FROM matched WHERE is_other AND ${!session.isSync}`);
  const gone = await session.findGone({
    stored: `SELECT ${key} FROM ${table} WHERE ${isNotDeletedSql('owner_id')}`,
    given: 'staged',
    key,
    shown: 'target_id',
  });
  const changed = await session.derive(
    'changes',
    `SELECT ${all}, differs FROM staged LEFT JOIN matched USING (line) WHERE differs IS NULL OR (differs AND ${session.isSync})`,
  );
  await session.show('add', 'SELECT target_id FROM changes WHERE differs IS NULL');
  await session.show('update', 'SELECT target_id FROM changes WHERE differs');
  if (gone > 0) await session.run(`DELETE FROM ${table} stored USING gone WHERE ${isRowOf('gone')}`);
  if (changed > 0)
    await session.run(`INSERT INTO ${table} (${all}) SELECT ${all} FROM changes ORDER BY ${key}
      ON CONFLICT (${key}) DO UPDATE SET ${given.map((column) => `${column} = excluded.${column}`).join()}`);
  if (gone + changed > 0) await records.finish?.(session);
  const updated = await session.count('changes WHERE differs');
  return {
    imported: changed - updated,
    updated,
    'repeats skipped': repeats + (await session.count('staged')) - changed,
  };
}

export function defineRecords(records: Records): Transfer {
  const { name: table, own } = records;
  const columns = Object.entries(records.columns).map(([name, column]) => ({
    name,
    stored: name,
    ...column,
  }));
  return {
    name: table,
    columns: Object.fromEntries(['target', ...Object.keys(records.columns)].map((name) => [name, []])),
    required: 1,
    isPair: false,
    staged: {
      owner_id: 'bigint',
      target_id: NAME_TYPE,
      ...Object.fromEntries(columns.map(({ stored, type }) => [stored, type])),
    },
    stage(row) {
      const target = parseTarget(row.text('target') ?? '');
      if (!target) throw new RowFault('target must be the id of a post, an account or a space in the API');
      const values = columns.map((column) => {
        const value = column.read(row, column.name);
        if (value === null && !column.isOptional) throw new RowFault(`${column.name} is missing`);
        return value;
      });
      return [target.ownerId, target.targetId, ...values];
    },
    load: (session) => load(session, records),
    exportSql(ownerId) {
      const shown = columns
        .filter(({ name }) => ownerId === undefined || own?.columns.includes(name))
        .map(
          (column) => `${column.exportSql?.(column.stored, ownerId) ?? column.stored} AS "${column.name}"`,
        );
      const where = ownerId === undefined ? true : (own?.where(ownerId) ?? false);
      return `SELECT ${['target_id AS target', ...shown].join()} FROM ${table}
        WHERE ${isNotDeletedSql('owner_id')} AND ${where} ORDER BY owner_id, target_id, ${table}.${columns[0]?.stored}`;
    },
  };
}
