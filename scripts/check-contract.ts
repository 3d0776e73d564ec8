// Fails if a client written against the released schema could break on today's.
import { readFileSync } from 'node:fs';
import { buildSchema, findBreakingChanges } from 'graphql';

const [released = 'tests/fixtures/released-schema.graphql', current = 'schema.graphql'] =
  process.argv.slice(2);
const load = (path: string): ReturnType<typeof buildSchema> => buildSchema(readFileSync(path, 'utf8'));

for (const { description } of findBreakingChanges(load(released), load(current))) {
  console.error(`Breaking change: ${description}`);
  process.exitCode = 1;
}
