// The parts of reading on Citus that any Postgres can check.
import { withConnection } from '@fanline/platform';
import fc from 'fast-check';
import { expect, inject, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { fieldsIn } from '../../platform/src/postgres/node-function.ts';
import { hashOf } from '../../platform/src/postgres/shard-map.ts';
import { cases } from '../support/long.ts';

const ask = async (text, ...values) =>
  (await withConnection(readConfig(inject('urls')), (client) => client.query(text, values))).rows;

test("an id's hash is the one by which Citus places it", async () => {
  const ids = fc.sample(fc.bigInt(0n, 2n ** 63n - 1n), cases(200));
  const rows = await ask('SELECT hashint8(id) AS hash FROM unnest($1::bigint[]) AS id', ids);
  expect(ids.map(hashOf)).toEqual(rows.map(({ hash }) => hash));
});

test('the text of a row gives back its fields, whatever they hold', async () => {
  const field = fc.option(
    fc.string({ unit: fc.constantFrom('"', '\\', ',', '(', ')', ' ', '\n', 'a', '😀') }),
  );
  const given = fc.sample(fc.tuple(field, field, field), cases(200));
  const rows = await ask(
    'SELECT fields::text FROM unnest($1::text[], $2::text[], $3::text[]) AS fields',
    ...[0, 1, 2].map((at) => given.map((row) => row[at])),
  );
  expect(rows.map(({ fields }) => fieldsIn(fields))).toEqual(given);
});
