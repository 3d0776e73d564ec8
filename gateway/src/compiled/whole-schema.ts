// The public schema with the resolvers of this process's subgraphs, so that an operation can run with no query plan.
import { mergedResolvers, oncePer, withResolvers, type Context, type Subgraph } from '@fanline/platform';
import {
  buildSchema,
  GraphQLError,
  Kind,
  OperationTypeNode,
  parse,
  printSchema,
  TypeInfo,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import type { DocumentNode, ExecutionResult, GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import { rootFieldsOf, type Operation } from '../executor.ts';
import { namesIn, overridesIn } from '../federation/names.ts';
import type { Supergraph } from '../federation/supergraph.ts';
import sameForAll from '../generated/same-for-all.json' with { type: 'json' };
import { Compiler, interpret } from './compiler.ts';
import { alone, isCondition, settleConditions, variantOf } from './conditions.ts';
import { selectionCounter } from './count-selections.ts';

/** Apollo Gateway may answer null for a field of which the conditions leave nothing, where GraphQL has an empty object. */
function hasEmptyField(operation: Operation): boolean {
  const settled = settleConditions(operation);
  const countIn = selectionCounter(settled, ({ kind }) => kind === Kind.FIELD);
  let found = false;
  visit(settled, {
    Field: ({ selectionSet }) => void (found ||= selectionSet !== undefined && countIn(selectionSet) === 0),
  });
  return found;
}

/** Apollo Server puts the hook `willResolveField` on the context under a private symbol, and wraps the resolvers of its schema. */
const hasFieldHook = (context: Context): boolean => Object.getOwnPropertySymbols(context).length > 0;

/** What subscriptions ask about the fields that an operation selects. */
export type Selections = Pick<WholeSchema, 'isSameForAll' | 'builtInFieldsOf'>;

export class WholeSchema {
  readonly #compiler: Compiler;
  /** As `Type.field`: the fields that this process answers, and those that are the same for every viewer. */
  readonly #local: Set<string>;
  readonly #sameForAll: Set<string>;
  readonly #isBuiltIn: (name: string) => boolean;
  readonly #verdicts = new LRUCache<string, boolean, Operation>({
    max: 5000,
    memoMethod: (_variant, _stale, { context }) => this.#decide(context),
  });

  constructor(
    private readonly publicSchema: GraphQLSchema,
    subgraphs: Subgraph[],
    { leftOut, added }: Pick<Supergraph, 'leftOut' | 'added'>,
  ) {
    const overridden = [...added.values()].flatMap((sdl) => overridesIn(parse(sdl)));
    this.#isBuiltIn = (name) =>
      !leftOut.has(name) && !leftOut.has(String(name.split('.')[0])) && !overridden.includes(name);
    this.#local = new Set(subgraphs.flatMap(({ sdl }) => namesIn(parse(sdl))).filter(this.#isBuiltIn));
    this.#sameForAll = new Set(sameForAll.filter(this.#isBuiltIn));
    const resolvers = mergedResolvers(subgraphs);
    // Code is compiled from a copy, so that it does not pay for the wrappers which plugins need.
    this.#compiler = new Compiler(withResolvers(buildSchema(printSchema(publicSchema)), resolvers));
    withResolvers(publicSchema, resolvers);
  }

  /** The fields that a document selects, as `Type.field`, and its directives other than conditions, as `@name`. */
  readonly #namesUsedBy = oncePer((document: DocumentNode): string[] => {
    const types = new TypeInfo(this.publicSchema);
    const names = new Set<string>();
    visit(
      document,
      visitWithTypeInfo(types, {
        Field({ name }) {
          if (name.value !== '__typename') names.add(`${types.getParentType()?.name}.${name.value}`);
        },
        Directive(directive) {
          if (!isCondition(directive)) names.add(`@${directive.name.value}`);
        },
      }),
    );
    return [...names];
  });

  #decide(operation: Operation): boolean {
    // Apollo Gateway goes on with one subgraph's mutations after another's has failed, and clients may rely on that.
    if (operation.definition.operation === OperationTypeNode.MUTATION && rootFieldsOf(operation).length > 1)
      return false;
    return (
      this.#namesUsedBy(alone(operation)).every((name) => this.#local.has(name)) && !hasEmptyField(operation)
    );
  }

  /** True if every field is answered in this process, and with the result that Apollo Gateway would give. */
  canRun(operation: Operation): boolean {
    return this.#verdicts.memo(variantOf(operation), { context: operation });
  }

  /** Whether all who may see an event of the subscription get the same answer for it. */
  isSameForAll(operation: Operation): boolean {
    return this.#namesUsedBy(alone(operation)).every((name) => this.#sameForAll.has(name));
  }

  /** As `Type.field`, the selected fields whose names no added subgraph has taken. */
  builtInFieldsOf(operation: Operation): string[] {
    return this.#namesUsedBy(alone(operation)).filter(this.#isBuiltIn);
  }

  async run(operation: Operation, context: Context): Promise<ExecutionResult> {
    const { data, errors } = await (hasFieldHook(context)
      ? interpret(this.publicSchema, operation, context)
      : this.#compiler.run(operation, context));
    // Apollo Gateway gives no locations for the errors of resolvers.
    return {
      data,
      errors: errors?.map(
        ({ message, path, originalError }) => new GraphQLError(message, { path, originalError }),
      ),
    };
  }
}
