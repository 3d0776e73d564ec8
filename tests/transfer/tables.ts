import { isSharded } from '@fanline/platform';
import { TABLES as ALL_TABLES } from '../../cli/src/features.ts';

const TABLES = Object.keys(ALL_TABLES).filter((name) => isSharded(ALL_TABLES[name]));

export const emptyTables = (app) => app.sql(TABLES.map((table) => `DELETE FROM ${table}`).join(';'));

/** Every row that an import can write, but for the event that tells of it. */
export async function everyRow(app) {
  const selects = TABLES.map((table) => `SELECT '${table}' || ${table}::text AS row FROM ${table}`);
  return (await app.sql(`${selects.join(' UNION ALL ')} ORDER BY 1`))
    .map(({ row }) => row)
    .filter((row) => !row.includes('import.finished'));
}

/** The relationships that meet the condition, as "ann>bob". */
export async function pairs(app, where = 'state <> 0') {
  // OFFSET 0 makes Citus gather the other ends first.
  const rows = await app.sql(`SELECT a.subject || '>' || b.subject AS pair FROM relationships
    JOIN users a ON a.id = user_id JOIN (SELECT * FROM users OFFSET 0) b ON b.id = other_id WHERE ${where} ORDER BY 1`);
  return rows.map(({ pair }) => pair);
}
