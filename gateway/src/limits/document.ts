// Limits on a document's shape. They are checked before validation, whose cost grows with the square of some of them.
import { badInput, Refusal } from '@fanline/platform';
import { Kind, visit, type DocumentNode, type FieldNode, type SelectionSetNode } from 'graphql';

export const LIMITS = {
  bodyBytes: 128 * 1024,
  values: 64 * 1024,
  tokens: 5000,
  depth: 20,
  aliases: 100,
  schemaAliases: 5,
  fields: 2000,
  repeats: 100,
};

/** What one character can take in a body: an emoji, escaped first for GraphQL and then for JSON. */
export const MOST_ESCAPED_BYTES = String.raw`\\uD83D\\uDE00`.length;

/** The operations that a gateway writes for a subgraph or a notice are larger than the client's own. */
export const GATEWAY_HEADROOM = 10;

export const overLimit = (message: string): Refusal => new Refusal('LIMIT_EXCEEDED', message);

export const tooManyTokens = (headroom: number): Refusal =>
  overLimit(`A document may have at most ${LIMITS.tokens * headroom} tokens`);

function checkShape(document: DocumentNode, headroom: number): void {
  const check = (limit: keyof typeof LIMITS, count: number, what: string): void => {
    if (count > LIMITS[limit] * headroom)
      throw overLimit(`An operation may have at most ${LIMITS[limit] * headroom} ${what}`);
  };
  const fragments = new Map(
    document.definitions.flatMap((node) =>
      node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node] as const] : [],
    ),
  );
  const reached = new Set<string>();
  let fields = 0;
  let aliases = 0;
  let schemaAliases = 0;

  // Fields are merged by response key, as execution merges them.
  const walk = (sets: SelectionSetNode[], depth: number, isInSchema = false): void => {
    check('depth', depth, 'levels');
    const byKey = new Map<string, FieldNode[]>();
    const spread = new Set<string>();
    for (const { selections } of sets) {
      for (const selection of selections) {
        check('fields', ++fields, 'fields, with fragments expanded');
        if (selection.kind === Kind.FIELD) {
          const key = (selection.alias ?? selection.name).value;
          const same = [...(byKey.get(key) ?? []), selection];
          byKey.set(key, same);
          check('repeats', same.length, 'repeats of one field');
          if (selection.alias) check('aliases', ++aliases, 'aliases');
          // Introspection has no price, and each of these repeats a part of it for every type or field.
          if (selection.alias && (isInSchema || selection.name.value === '__schema'))
            check('schemaAliases', ++schemaAliases, 'aliases in introspection');
        } else if (selection.kind === Kind.INLINE_FRAGMENT) {
          sets.push(selection.selectionSet);
        } else if (!spread.has(selection.name.value)) {
          spread.add(selection.name.value);
          reached.add(selection.name.value);
          const fragment = fragments.get(selection.name.value);
          if (fragment) sets.push(fragment.selectionSet);
        }
      }
    }
    for (const same of byKey.values()) {
      const inner = same.flatMap((field) => field.selectionSet ?? []);
      if (inner.length > 0)
        walk(inner, depth + 1, isInSchema || same.some(({ name }) => name.value.startsWith('__')));
    }
  };

  for (const node of document.definitions)
    if (node.kind === Kind.OPERATION_DEFINITION) walk([node.selectionSet], 1);
  // Validation also visits fragments that no operation uses, and those whose name another has taken.
  for (const node of document.definitions) {
    if (node.kind !== Kind.FRAGMENT_DEFINITION) continue;
    if (!reached.has(node.name.value) || fragments.get(node.name.value) !== node)
      walk([node.selectionSet], 1);
  }
}

/** As an alias or a variable, this name would replace the prototype of an object in compiled code. */
function checkNames(document: DocumentNode): void {
  visit(document, {
    Name({ value }) {
      if (value === '__proto__') throw badInput('query', 'may not use __proto__ as a name');
    },
  });
}

/** The limits are `headroom` times as high for operations that a gateway wrote. */
export function checkDocument(document: DocumentNode, headroom: number): void {
  if (Number(document.tokenCount) > LIMITS.tokens * headroom) throw tooManyTokens(headroom);
  checkShape(document, headroom);
  checkNames(document);
}

/** The room that a body has for long texts must not be filled with small values, each of which takes work to check. */
export function checkValueCount(variables: object, headroom: number): void {
  const [values, most]: [unknown[], number] = [[variables], LIMITS.values * headroom];
  for (const value of values)
    for (const part of typeof value === 'object' && value ? Object.values(value) : [])
      if (values.push(part) > most) throw overLimit(`The variables may have at most ${most} values`);
}
