import { buildSchema, getOperationAST, parse } from 'graphql';
import { expect, test } from 'vitest';
import { Compiler } from '../../gateway/src/compiled/compiler.ts';

const schema = buildSchema('type Query { isCompiled(text: String): Boolean }');
schema.getQueryType().getFields().isCompiled.resolve = () => new Error().stack.includes('graphql-jit');

function newCompiler() {
  const compiler = new Compiler(schema);
  return (text) => {
    const document = parse(text, { noLocation: true });
    const operation = {
      document,
      definition: getOperationAST(document),
      hash: text,
      textLength: text.length,
      variables: {},
    };
    return compiler.run(operation, {}).data.isCompiled;
  };
}

test('an operation is compiled at its second use, so a stream of different ones never is', () => {
  const run = newCompiler();
  expect([1, 2, 3].map(() => run('{ isCompiled }'))).toEqual([false, true, true]);
  expect([1, 2, 3].map((number) => run(`{ isCompiled(text: "${number}") }`))).toEqual([false, false, false]);
});

test('a long text and fragments that double each other are never compiled', () => {
  const run = newCompiler();
  const doubling = Array.from(
    { length: 40 },
    (_, at) => `fragment F${at} on Query { ...F${at + 1} ...F${at + 1} }`,
  );
  for (const text of [
    `{ isCompiled(text: "${'x'.repeat(20_000)}") }`,
    `{ isCompiled ...F0 } ${doubling.join(' ')} fragment F40 on Query { __typename @skip(if: true) }`,
  ])
    expect([run(text), run(text), run(text)]).toEqual([false, false, false]);
});

test('the code that was used longest ago makes room for newer code', () => {
  const run = newCompiler();
  const texts = Array.from(
    { length: 200 },
    (_, number) => `{ isCompiled(text: "${String(number).padEnd(15_000)}") }`,
  );
  for (const text of texts) expect([run(text), run(text)]).toEqual([false, true]);
  expect([run(texts.at(-1)), run(texts[0])]).toEqual([true, false]);
});
