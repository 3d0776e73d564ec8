import { parse, visit, type ASTNode } from 'graphql';

const DESCRIBED_KINDS = /(Type|Field|InputValue|EnumValue)Definition$/;
const FILLER = ['a', 'an', 'the', 'of', 'its', 'this', 's'];

const wordsOf = (text: string): string[] =>
  text
    .replaceAll(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? [];

const nameOf = (node: ASTNode | readonly ASTNode[]): string[] =>
  'name' in node && node.name ? [node.name.value] : [];

/**
 * The types, fields, arguments, input fields and enum values, as `Type.field.argument`, whose description is missing or
 * only says their name again.
 */
export function undescribedIn(sdl: string): string[] {
  const found: string[] = [];
  visit(parse(sdl), {
    enter(node, _key, _parent, _path, ancestors) {
      if (!DESCRIBED_KINDS.test(node.kind) || !('name' in node)) return;
      const name = [...ancestors, node].flatMap(nameOf).join('.');
      const description = ('description' in node && node.description?.value) || '';
      const known = [...FILLER, ...wordsOf(name)];
      if (wordsOf(description).every((word) => known.includes(word))) found.push(name);
    },
  });
  return found;
}
