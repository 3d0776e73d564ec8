import { parse, print } from 'graphql';
import { expect, test } from 'vitest';
import { giveWay, namesOutside } from '../../gateway/src/federation/give-way.ts';

const OWN = `
  scalar JSON
  type Tag { name: String }
  enum Mood { GLAD }
  input Filter { mood: Mood! }
  type Tags { all: [Tag] }
  union Found = Post | Tag
  type Post { text: String  data: JSON  tags: Tags }
  type Query { top(mood: Mood): Post @provides(fields: "text data tags { all { name } }")  search(filter: Filter!): Found }`;
const LATER = ['JSON', 'Tag', 'Mood', 'Filter', 'Tags', 'Found', 'Post.data', 'Post.tags', 'Query.search'];

function besides(added) {
  const { own, leftOut } = giveWay([parse(OWN)], [parse(added)], LATER);
  return { sdl: print(own[0]), leftOut: [...leftOut].toSorted() };
}

test.each([
  ['a later field', 'extend type Post { data: Int }', ['Post.data']],
  [
    'a later field, under a root type of its own name',
    'schema { query: Root } type Root { search: Int }',
    ['Query.search'],
  ],
  ['a later type', 'enum Tag { A }', ['Post.tags', 'Tag', 'Tags', 'Tags.all']],
  [
    'the type of a required argument',
    'type Mood { a: Int }',
    ['Filter', 'Filter.mood', 'Mood', 'Query.search'],
  ],
  ["a scalar's name for an object", 'type JSON { a: Int }', ['JSON', 'Post.data']],
  ['the same scalar', 'scalar JSON', []],
  ['a later field that it only refers to', 'type Post { data: JSON @external }', []],
  ['a field of the core', 'type Post { text: Int }', []],
])('an added subgraph that uses %s leaves out only what it must', (_title, added, leftOut) => {
  expect(besides(added).leftOut).toEqual(leftOut);
});

test('a type that is left out takes along the inputs that write it', () => {
  const own = parse(`
    type Poll { a: Int }  input PollInput { a: Int }  input UpdatePollInput { a: Int }
    input CreatePostInput { text: String  poll: PollInput  pollIds: [ID!]  mediaIds: [ID!] }
    type Mutation { createPost(input: CreatePostInput!): Int  updatePoll(input: UpdatePollInput!): Int }`);
  const [kept] = giveWay([own], [parse('type Poll { b: Int }')], ['Poll']).own;
  expect(print(kept).replaceAll(/\s+/g, ' ')).toBe(
    'input CreatePostInput { text: String mediaIds: [ID!] } type Mutation { createPost(input: CreatePostInput!): Int }',
  );
});

test('every type and field outside the core gives way', () => {
  const own = parse('type Post { text: String  poll: Poll } type Poll { a: Int }');
  expect(namesOutside({ Post: ['text'] }, [own])).toEqual(['Post.poll', 'Poll']);
});

test('nothing that is left out is still named in a union, an optional argument or @provides', () => {
  const { sdl } = besides('enum Tag { A } type Mood { a: Int }');
  expect(sdl).not.toMatch(/tag|mood/i);
  expect(sdl).toContain('top: Post @provides(fields: "text data")');
});
