// Fails if a client written against the released schema could break on today's, or if a part of today's is not described.
import { readFileSync } from 'node:fs';
import { buildSchema, findBreakingChanges } from 'graphql';
import { undescribedIn } from './undescribed.ts';

const [released = 'tests/fixtures/released-schema.graphql', current = 'schema.graphql'] =
  process.argv.slice(2);
const [before, now] = [readFileSync(released, 'utf8'), readFileSync(current, 'utf8')];

const faults = [
  ...findBreakingChanges(buildSchema(before), buildSchema(now)).map(
    ({ description }) => `Breaking change: ${description}`,
  ),
  ...undescribedIn(now).map((name) => `${name} needs a description that says more than its name`),
];
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
