import { MAX_PAGE, oncePer, type LongText, type Price } from '@fanline/platform';
import {
  getNamedType,
  isInterfaceType,
  isObjectType,
  Kind,
  valueFromASTUntyped,
  type DocumentNode,
  type FieldNode,
  type GraphQLField,
  type GraphQLSchema,
  type OperationDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import type { Operation } from '../executor.ts';
import prices from '../generated/prices.json' with { type: 'json' };
import { overLimit } from './document.ts';

type Variables = Record<string, unknown>;
type Cost = (variables: Variables) => number;
type ListPrice = { forEachOf?: string; usualItems?: number; mostItems?: number };

/** What an operation's cost depends on, besides the operation. */
interface Pricing {
  schema: GraphQLSchema;
  leftOut: ReadonlySet<string>;
  longText?: LongText;
}

/** An object that may have a long text costs 1 more for each so many extra characters. */
const CHARACTERS_FOR_1 = 4000;
// A page or a write is a store call of its own, while other fields share batches.
const CALL_COST = 10;
/** The fields whose features have named another price, as `Type.field`. */
const PRICES = new Map<string, Price>(Object.entries(prices));
const SIZE_ARGUMENTS = new Set(['first', 'last', 'representations']);

function sizeOf(
  field: GraphQLField<unknown, unknown>,
  node: FieldNode,
  operation: OperationDefinitionNode,
  list?: string,
): Cost | null {
  const argument = field.args.find(({ name }) => (list ? name === list : SIZE_ARGUMENTS.has(name)));
  if (!argument) return null;
  const given = node.arguments?.find(({ name }) => name.value === argument.name)?.value;
  const variable = given?.kind === Kind.VARIABLE ? given.name.value : undefined;
  const written = variable
    ? operation.variableDefinitions?.find((it) => it.variable.name.value === variable)?.defaultValue
    : given;
  const fixed = (written && valueFromASTUntyped(written)) ?? argument.defaultValue;
  return (variables) => {
    const size = variable && variable in variables ? (variables[variable] ?? argument.defaultValue) : fixed;
    // A size out of range is the resolver's to refuse, by name.
    if (list) return Array.isArray(size) ? Math.min(size.length, MAX_PAGE) : 1;
    if (Array.isArray(size)) return size.length;
    return typeof size === 'number' ? Math.max(1, Math.min(size, MAX_PAGE)) : MAX_PAGE;
  };
}

/**
 * Each field costs 1 plus its price, times the sizes of the pages around it. A list of no stated size counts at its usual
 * length, and `callWeight` raises that to its greatest for the store calls under it.
 */
function compile(
  { schema, leftOut, longText }: Pricing,
  document: DocumentNode,
  operation: OperationDefinitionNode,
): Cost {
  const longType = longText && schema.getType(longText.type);
  const mayBeLong = new Set<unknown>(isObjectType(longType) ? [longType, ...longType.getInterfaces()] : []);
  const longCost = Math.floor((longText?.extraLength ?? 0) / CHARACTERS_FOR_1);
  const costOf = (
    { selections }: SelectionSetNode,
    typeName: string | undefined,
    callWeight = 1,
    spread = new Set<string>(),
  ): Cost => {
    const type = typeName && schema.getType(typeName);
    let fixed = 0;
    const parts: Cost[] = [];
    for (const node of selections) {
      if (node.kind === Kind.INLINE_FRAGMENT) {
        parts.push(costOf(node.selectionSet, node.typeCondition?.name.value ?? typeName, callWeight, spread));
      } else if (node.kind === Kind.FRAGMENT_SPREAD) {
        const fragment = document.definitions.find(
          (it) => it.kind === Kind.FRAGMENT_DEFINITION && it.name.value === node.name.value,
        );
        if (fragment?.kind !== Kind.FRAGMENT_DEFINITION || spread.has(node.name.value)) continue;
        parts.push(
          costOf(
            fragment.selectionSet,
            fragment.typeCondition.name.value,
            callWeight,
            spread.add(node.name.value),
          ),
        );
      } else {
        const field =
          isObjectType(type) || isInterfaceType(type) ? type.getFields()[node.name.value] : undefined;
        if (!field) continue;
        const name = `${typeName}.${field.name}`;
        const price = leftOut.has(name) || leftOut.has(String(typeName)) ? undefined : PRICES.get(name);
        const {
          forEachOf,
          usualItems = 1,
          mostItems = 1,
        } = { ...(typeof price === 'object' && price) } as ListPrice;
        const size = sizeOf(field, node, operation, forEachOf);
        const isCall = size !== null || typeof price === 'number' || type === schema.getMutationType();
        const weight = isCall ? callWeight : 1;
        fixed += weight * (1 + (typeof price === 'number' ? price : isCall ? CALL_COST : 0));
        const innerWeight = isCall ? 1 : (callWeight * mostItems) / usualItems;
        const innerType = getNamedType(field.type);
        const inner = node.selectionSet && costOf(node.selectionSet, innerType.name, innerWeight);
        const extra = mayBeLong.has(innerType) ? longCost : 0;
        if (inner)
          parts.push((variables) => weight * (size?.(variables) ?? usualItems) * (inner(variables) + extra));
      }
    }
    return (variables) => parts.reduce((sum, part) => sum + part(variables), fixed);
  };
  return costOf(operation.selectionSet, schema.getRootType(operation.operation)?.name);
}

const compiledFor = oncePer((_schema: GraphQLSchema) => new WeakMap<OperationDefinitionNode, Cost>());

/** The operation must be valid for the schema. */
export function checkCost(
  pricing: Pricing,
  { document, definition, variables }: Operation,
  most: number,
): void {
  const compiled = compiledFor(pricing.schema);
  let costOf = compiled.get(definition);
  if (!costOf) compiled.set(definition, (costOf = compile(pricing, document, definition)));
  const cost = costOf(variables);
  if (cost > most)
    throw overLimit(
      `The operation costs ${cost} and the limit is ${most}; ask for smaller or fewer nested pages`,
    );
}
