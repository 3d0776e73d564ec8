import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';

const app = useApp({}, { workers: false, split: false });
const SQL_TYPES = {
  BigInt: 'int8',
  Int: 'int4',
  String: 'text',
  Boolean: 'bool',
  Bytes: 'bytea',
  Json: 'jsonb',
  DateTime: 'timestamptz',
};

// Prisma's own drift check needs an engine that it would download, and passes whatever the drift without it.
function columnsInPrisma() {
  const models = readFileSync('prisma/schema.prisma', 'utf8').matchAll(/^model \w+ \{$(.*?)^\}/gms);
  return [...models].flatMap(([, body]) => {
    const table = /@@map\("(\w+)"\)/.exec(body)[1];
    const key = /@@id\(\[(.*)\]\)/.exec(body)?.[1].split(', ') ?? [];
    return [...body.matchAll(/^ +(\w+) +(\w+)(\?|\[\])?(.*)$/gm)].map(([, field, type, shape, rest]) =>
      [
        `${table}.${/@map\("(\w+)"\)/.exec(rest)?.[1] ?? field}`,
        `${shape === '[]' ? '_' : ''}${rest.includes('@db.SmallInt') ? 'int2' : SQL_TYPES[type]}`,
        shape === '?',
        rest.includes('@default'),
        key.includes(field) || rest.includes('@id'),
      ].join(),
    );
  });
}

test('the Prisma schema and the migrations agree on columns, types, nulls, defaults and keys', async () => {
  const columns =
    await app.sql(`SELECT relname || '.' || attname AS name, typname, NOT attnotnull AS nullable, atthasdef,
      EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY(indkey)) AS in_key
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_type ON pg_type.oid = atttypid
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped AND relname <> 'fanline_migrations'`);
  expect(columnsInPrisma().toSorted()).toEqual(
    columns.map((column) => Object.values(column).join()).toSorted(),
  );
});
