// Runs operations on one executable schema, as compiled code where that is safe and pays.
import type { Context } from '@fanline/platform';
import { execute, getVariableValues, Kind, OperationTypeNode, visit } from 'graphql';
import type { DocumentNode, ExecutionResult, GraphQLSchema } from 'graphql';
import { compileQuery, isCompiledQuery, type CompiledQuery } from 'graphql-jit';
import { LRUCache } from 'lru-cache';
import type { Operation } from '../executor.ts';
import { settleConditions, variantOf } from './conditions.ts';
import { selectionCounter } from './count-selections.ts';

/** Larger operations are never compiled. The time for that grows with every use of a fragment, and blocks the process. */
const MOST_SELECTIONS = 1000;
const MOST_TEXT = 16 * 1024;
/** In the cache, the code for one selection counts as this many characters of the text, which the code keeps alive too. */
const SELECTION_SIZE = 100;
const CACHE_SIZE = 20_000 * SELECTION_SIZE;
const MOST_REMEMBERED = 5000;

/** graphql-jit would turn a variable inside a list or an input object into null when it is not sent. */
function hasNestedVariable(document: DocumentNode): boolean {
  let found = false;
  visit(document, {
    Variable: (_node, key) => void (found ||= typeof key === 'number'),
    ObjectField: ({ value }) => void (found ||= value.kind === Kind.VARIABLE),
  });
  return found;
}

export const interpret = (
  schema: GraphQLSchema,
  { document, definition, variables }: Operation,
  contextValue: Context,
  rootValue?: unknown,
): ExecutionResult | Promise<ExecutionResult> =>
  execute({
    schema,
    document,
    rootValue,
    operationName: definition.name?.value,
    variableValues: variables,
    contextValue,
  });

export class Compiler {
  /** False for an operation that cannot be compiled. */
  readonly #compiled = new LRUCache<string, CompiledQuery | false>({ maxSize: CACHE_SIZE });
  readonly #seen = new LRUCache<string, true>({ max: MOST_REMEMBERED });

  constructor(private readonly schema: GraphQLSchema) {}

  #compile(operation: Operation): CompiledQuery | null {
    const settled = settleConditions(operation);
    const made = hasNestedVariable(settled) ? null : compileQuery(this.schema, settled);
    return made && isCompiledQuery(made) ? made : null;
  }

  /** Null at an operation's first use: compiling costs many runs, and some clients never send the same text twice. */
  #codeFor(operation: Operation): CompiledQuery | null {
    const { document, definition, textLength } = operation;
    const key = variantOf(operation);
    const known = this.#compiled.get(key);
    if (known !== undefined) return known || null;
    if (!this.#seen.delete(key)) {
      this.#seen.set(key, true);
      return null;
    }
    const selections = selectionCounter(document, () => true)(definition.selectionSet);
    const code = selections <= MOST_SELECTIONS && textLength <= MOST_TEXT ? this.#compile(operation) : null;
    this.#compiled.set(key, code ?? false, {
      size: code ? SELECTION_SIZE * selections + textLength : 2 * SELECTION_SIZE,
    });
    return code;
  }

  /** The operation must be valid. `rootValue` is the event, if it is a subscription. */
  run(
    operation: Operation,
    context: Context,
    rootValue?: unknown,
  ): ExecutionResult | Promise<ExecutionResult> {
    const { schema } = this;
    const { definition, variables } = operation;
    // graphql-jit runs a mutation after an earlier one has failed.
    if (definition.operation !== OperationTypeNode.MUTATION) {
      // It also ignores the default of a required variable, so it gets the values that graphql-js has made.
      const { coerced } = getVariableValues(schema, definition.variableDefinitions ?? [], variables);
      const values = coerced && Object.assign(Object.create(null) as typeof coerced, coerced);
      const code = values && this.#codeFor(operation);
      if (code) return code.query(rootValue, context, values);
    }
    return interpret(schema, operation, context, rootValue);
  }
}
