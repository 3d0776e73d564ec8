import { badInput, isDeeperThan, oncePer } from '@fanline/platform';
import { getVariableValues, Kind, separateOperations, visit, type GraphQLSchema } from 'graphql';
import { withCode } from './errors.ts';
import type { Operation } from './executor.ts';

const MOST_ERRORS = 50;
/** Writing a deeper value as JSON for another subgraph could overflow the stack. */
const MOST_LEVELS = 500;

/** By the name of each operation, the variables that its `@skip` and `@include` read. */
const conditionsIn = oncePer((document: Operation['document']) => {
  const conditions = Object.entries(separateOperations(document)).map(([name, alone]): [string, string[]] => {
    const variables: string[] = [];
    visit(alone, {
      Directive(directive) {
        const value = directive.arguments?.[0]?.value;
        if (['skip', 'include'].includes(directive.name.value) && value?.kind === Kind.VARIABLE)
          variables.push(value.name.value);
      },
    });
    return [name, variables];
  });
  return new Map(conditions);
});

export function checkVariables(schema: GraphQLSchema, { document, definition, variables }: Operation): void {
  for (const [name, value] of Object.entries(variables)) {
    if (isDeeperThan(value, MOST_LEVELS)) throw badInput(name, 'is nested too deeply');
    // A variable with a default passes validation as a condition, and can still be sent as null.
    if (
      value === null &&
      conditionsIn(document)
        .get(definition.name?.value ?? '')
        ?.includes(name)
    )
      throw badInput(name, 'is the condition of @skip or @include, so it cannot be null');
  }
  const { errors } = getVariableValues(schema, definition.variableDefinitions ?? [], variables, {
    maxErrors: MOST_ERRORS,
  });
  if (errors) throw withCode('BAD_USER_INPUT', errors);
}
