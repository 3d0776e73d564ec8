import { badInput, isDeeperThan } from '@fanline/platform';
import { getVariableValues, type GraphQLSchema } from 'graphql';
import { conditionsOf } from './compiled/conditions.ts';
import { Rejection } from './errors.ts';
import type { Operation } from './executor.ts';

const MOST_ERRORS = 50;
/** Writing a deeper value as JSON for another subgraph could overflow the stack. */
const MOST_LEVELS = 500;

export function checkVariables(schema: GraphQLSchema, operation: Operation): void {
  const { definition, variables } = operation;
  for (const [name, value] of Object.entries(variables)) {
    if (isDeeperThan(value, MOST_LEVELS)) throw badInput(name, 'is nested too deeply');
    // A variable with a default passes validation as a condition, and can still be sent as null.
    if (value === null && conditionsOf(operation).includes(name))
      throw badInput(name, 'is the condition of @skip or @include, so it cannot be null');
  }
  const { errors } = getVariableValues(schema, definition.variableDefinitions ?? [], variables, {
    maxErrors: MOST_ERRORS,
  });
  if (errors) throw new Rejection('BAD_USER_INPUT', errors);
}
