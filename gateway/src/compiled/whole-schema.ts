// The public schema with the resolvers of this process's subgraphs, so that an operation can run with no query plan.
import { mergedResolvers, oncePer, withResolvers, type Context, type Subgraph } from '@fanline/platform';
import {
  buildSchema,
  GraphQLError,
  OperationTypeNode,
  parse,
  printSchema,
  TypeInfo,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import type { DocumentNode, ExecutionResult, GraphQLSchema } from 'graphql';
import { rootFieldsOf, type Operation } from '../executor.ts';
import { namesIn, overridesIn } from '../federation/names.ts';
import type { Supergraph } from '../federation/supergraph.ts';
import { Compiler } from './compiler.ts';
import { alone, isCondition } from './conditions.ts';

export class WholeSchema {
  readonly #compiler: Compiler;
  /** As `Type.field`: the fields that this process answers, and those of them that are the same for every viewer. */
  readonly #local: Set<string>;
  readonly #sameForAll: Set<string>;

  constructor(
    private readonly publicSchema: GraphQLSchema,
    subgraphs: Subgraph[],
    { leftOut, added }: Pick<Supergraph, 'leftOut' | 'added'>,
  ) {
    const overridden = [...added.values()].flatMap((sdl) => overridesIn(parse(sdl)));
    const isOurs = (name: string): boolean =>
      !leftOut.has(name) && !leftOut.has(String(name.split('.')[0])) && !overridden.includes(name);
    this.#local = new Set(subgraphs.flatMap(({ sdl }) => namesIn(parse(sdl))).filter(isOurs));
    this.#sameForAll = new Set(
      subgraphs
        .flatMap(({ features }) => features.flatMap(({ sameForAll = [] }) => sameForAll))
        .filter(isOurs),
    );
    this.#compiler = new Compiler(
      withResolvers(buildSchema(printSchema(publicSchema)), mergedResolvers(subgraphs)),
    );
  }

  /** The fields that a document selects, as `Type.field`, and its directives other than conditions, as `@name`. */
  readonly #namesUsedBy = oncePer((document: DocumentNode): string[] => {
    const types = new TypeInfo(this.publicSchema);
    const names = new Set<string>();
    visit(
      document,
      visitWithTypeInfo(types, {
        Field: ({ name }) =>
          void (name.value !== '__typename' && names.add(`${types.getParentType()?.name}.${name.value}`)),
        Directive: (directive) => void (!isCondition(directive) && names.add(`@${directive.name.value}`)),
      }),
    );
    return [...names];
  });

  /**
   * Apollo Gateway goes on with one subgraph's mutations after another's has failed, and released clients may rely on
   * that. So an operation with several mutations stays with it.
   */
  canRun(operation: Operation): boolean {
    if (operation.definition.operation === OperationTypeNode.MUTATION && rootFieldsOf(operation).length > 1)
      return false;
    return this.#namesUsedBy(alone(operation)).every((name) => this.#local.has(name));
  }

  /** Whether all who may see an event of the subscription get the same answer for it. */
  isSameForAll(operation: Operation): boolean {
    return this.#namesUsedBy(alone(operation)).every((name) => this.#sameForAll.has(name));
  }

  async run(operation: Operation, context: Context): Promise<ExecutionResult> {
    const { data, errors } = await this.#compiler.run(operation, context);
    // Apollo Gateway gives no locations for the errors of resolvers.
    return {
      data,
      errors: errors?.map(
        ({ message, path, originalError }) => new GraphQLError(message, { path, originalError }),
      ),
    };
  }
}
