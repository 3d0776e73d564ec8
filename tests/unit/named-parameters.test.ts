import { expect, test } from 'vitest';
import { numbered } from '../../platform/src/postgres/named.ts';

const types = { ids: 'bigint[]', unused: 'text', text: 'text' };

test('each name that a statement uses gets one number, and a cast or a literal gets none', () => {
  const { statement, valuesIn } = numbered({
    name: 'example',
    types,
    text: `SELECT :text, id::text || ':' || 'a:text' FROM t WHERE id = ANY(:ids) AND name = :text`,
    ofEach: true,
  });
  expect(statement.text).toBe(
    `SELECT $2::text, id::text || ':' || 'a:text' FROM t WHERE id = ANY($1::bigint[]) AND name = $2::text`,
  );
  expect(statement.ofEach).toEqual({ lists: 1, ownerAt: 0 });
  expect(valuesIn({ text: 'a', ids: [1n], other: 2 })).toEqual([[1n], 'a']);
  expect(() => valuesIn({ ids: [] })).toThrow('The statement example was given no text');
});
