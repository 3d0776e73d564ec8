// Generates valid queries from the public schema, with aliases, fragments, conditions and every way to pass an argument.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import {
  buildSchema,
  getNamedType,
  isAbstractType,
  isLeafType,
  isNonNullType,
  isRequiredArgument,
} from 'graphql';

const schema = buildSchema(readFileSync('schema.graphql', 'utf8'));
const CONDITIONS = [
  '',
  '',
  '',
  '',
  '@include(if: $yes)',
  '@skip(if: $yes)',
  '@include(if: $maybe)',
  '@skip(if: $maybe)',
  '@skip(if: false)',
];
const MOST_DEPTH = 5;

const literal = (value, type) =>
  Array.isArray(value)
    ? `[${value.map((item) => literal(item, type)).join()}]`
    : type.getValues && value !== null
      ? value
      : JSON.stringify(value);

function generate(pick, valuesByArgument) {
  const variables = { maybe: pick([true, false]) };
  const declared = { yes: 'Boolean = true', maybe: 'Boolean!' };
  const fragments = [];
  let names = 0;

  function variableFor(value, type, way) {
    const name = `v${names++}`;
    declared[name] = way === 'default' ? `${type} = ${literal(value, getNamedType(type))}` : String(type);
    if (way === 'sent') variables[name] = value;
    return `$${name}`;
  }

  function argument({ name, type }) {
    const values = valuesByArgument[getNamedType(type).name] ?? valuesByArgument[name];
    if (!values) throw new Error(`Give the test some values for the argument ${name}`);
    const value = pick(isNonNullType(type) ? values : [...values, null]);
    const way = pick(['literal', 'sent', 'default', isNonNullType(type) ? 'items' : 'unsent']);
    if (way === 'items' && Array.isArray(value))
      return `${name}: [${value.map((item) => variableFor(item, type.ofType.ofType, 'sent')).join()}]`;
    return `${name}: ${['literal', 'items'].includes(way) ? literal(value, getNamedType(type)) : variableFor(value, type, way)}`;
  }

  function field(type, depth) {
    const fields = Object.values(type.getFields()).filter(
      (it) => depth < MOST_DEPTH || isLeafType(getNamedType(it.type)),
    );
    // However many fields the schema gains, a good part of the queries must reach real rows.
    const leading = fields.filter(
      ({ name }) => ['id', 'edges', 'node'].includes(name) && type !== schema.getQueryType(),
    );
    const chosen = pick([...pick([fields, fields, leading.length > 0 ? leading : fields]), null]);
    if (!chosen) return '__typename';
    // A small page by default keeps nested lists within the limit on cost.
    const given = chosen.args.filter(
      (it) => isRequiredArgument(it) || it.name === 'first' || pick([false, false, true]),
    );
    const inner = getNamedType(chosen.type);
    // Fields with arguments get an alias each, and the others are often repeated, so that they merge.
    const alias = chosen.args.length > 0 || pick([false, false, true]) ? `a${names++}: ` : '';
    const args = given.length > 0 ? `(${given.map(argument).join()})` : '';
    return `${alias}${chosen.name}${args} ${pick(CONDITIONS)} ${isLeafType(inner) ? '' : selection(inner, depth + 1)}`;
  }

  function fragment(type, depth) {
    const on = isAbstractType(type) ? pick(schema.getPossibleTypes(type)) : type;
    const known = fragments.filter((it) => it.on === on);
    const way = pick(['inline', 'new', 'known']);
    if (way === 'inline') return `... on ${on.name} ${pick(CONDITIONS)} ${selection(on, depth + 1)}`;
    if (way === 'known' && known.length > 0) return `...${pick(known).name} ${pick(CONDITIONS)}`;
    const [name, body] = [`F${names++}`, selection(on, depth + 1)];
    fragments.push({ name, on, text: `fragment ${name} on ${on.name} ${body}` });
    return `...${name} ${pick(CONDITIONS)}`;
  }

  function selection(type, depth) {
    const one = () =>
      depth < MOST_DEPTH && pick([isAbstractType(type), false, false, true])
        ? fragment(type, depth)
        : field(type, depth);
    return `{ ${Array.from({ length: pick([1, 2, 3]) }, one).join(' ')} }`;
  }

  const body = `${selection(schema.getQueryType(), 0)} ${fragments.map(({ text }) => text).join(' ')}`;
  const used = Object.entries(declared).filter(([name]) => new RegExp(`\\$${name}\\b`).test(body));
  const header = used.length > 0 ? `(${used.map(([name, type]) => `$${name}: ${type}`).join()})` : '';
  return { query: `query ${header} ${body}`, variables };
}

/** `valuesByArgument` has some values, good and bad, for each name of an argument. */
export const queries = (valuesByArgument) =>
  fc
    .gen()
    .map((draw) =>
      generate((items) => items[draw(() => fc.noBias(fc.nat(items.length - 1)))], valuesByArgument),
    );
