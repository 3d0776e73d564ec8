// Hydrates the posts in a resolver's result with what the operation selects of them. That keeps the resolvers of `Post`
// synchronous, and a field that is not selected costs nothing.
import type { Context } from '@fanline/platform';
import type { Viewer } from '@fanline/users';
import { getNamedType, isAbstractType, isObjectType } from 'graphql';
import type { FieldNode, GraphQLResolveInfo, GraphQLType } from 'graphql';
import { collectSubfields } from 'graphql/execution/collectFields.js';
import { hydrate, type HydratedPost, type Need } from '../hydration/facts.ts';
import type { VisiblePost } from '../policy/seeing.ts';

type FromFacts<Result> = (post: VisiblePost, args: unknown, context: Context) => Result;
type Resolver = ((parent: never, args: unknown, context: Context, info?: GraphQLResolveInfo) => unknown) & {
  needs?: Need[];
};

/** Makes the resolver of a field of `Post` that reads facts. `viewer` is the caller, with staff rights if they have those. */
export const fromFacts = <Result>(
  needs: Need[],
  resolve: (post: VisiblePost, viewer: Viewer, context: Context) => Result,
): FromFacts<Result> =>
  Object.assign<FromFacts<Result>, object>(
    (post, _args, context) => resolve(post, { id: post.viewerId, isStaff: context.caller.isStaff }, context),
    { needs },
  );

/** What an operation selects of one field's value, as far as facts are concerned. */
interface Selection {
  isPost: boolean;
  /** For a post, what its selected fields need. For a value that holds posts, such as a page, what those posts need. */
  needs: Need[];
  below: { read: Resolver; selection: Selection }[];
}

/** By `Type.field`. */
const resolvers = new Map<string, Resolver>();

/** Null if no fact is needed. It stops at a field that loads its own value, since that one is hydrated in its turn. */
function selectionOf(
  info: GraphQLResolveInfo,
  type: GraphQLType,
  nodes: readonly FieldNode[],
): Selection | null {
  const { schema, fragments, variableValues } = info;
  const named = getNamedType(type);
  const object = isAbstractType(named) ? schema.getType('Post') : named;
  if (!isObjectType(object)) return null;
  const own: Selection = { isPost: object.name === 'Post', needs: [], below: [] };
  for (const sameField of collectSubfields(schema, fragments, variableValues, object, nodes).values()) {
    const name = String(sameField[0]?.name.value);
    const [field, resolver] = [object.getFields()[name], resolvers.get(`${object.name}.${name}`)];
    if (!field || (resolver && !resolver.needs)) continue;
    const selection = selectionOf(info, field.type, sameField);
    own.needs.push(...(resolver?.needs ?? selection?.needs ?? []));
    if (selection) own.below.push({ read: resolver ?? ((parent) => parent[name]), selection });
  }
  own.needs = [...new Set(own.needs)];
  return own.needs.length > 0 ? own : null;
}

// A compiled operation has the same nodes in every request, and has no conditions left in it. Any other has new ones each time.
const selections = new WeakMap<object, Selection | null>();

function selectionIn(info: GraphQLResolveInfo): Selection | null {
  let selection = selections.get(info.fieldNodes);
  if (selection === undefined)
    selections.set(info.fieldNodes, (selection = selectionOf(info, info.returnType, info.fieldNodes)));
  return selection;
}

/** A field whose fact has failed to load holds no post. Its resolver reports the failure when the operation runs it. */
function valueOf(read: Resolver, parent: unknown, context: Context): unknown {
  try {
    return read(parent as never, null, context);
  } catch {
    return null;
  }
}

async function hydrateAll(
  context: Context,
  { isPost, needs, below }: Selection,
  values: unknown[],
): Promise<void> {
  const parents: object[] = [];
  // A Node or an entity may be something else than a post.
  for (const value of values)
    for (const item of (Array.isArray(value) ? value : [value]) as (object | null)[])
      if (item && (!isPost || 'facts' in item)) parents.push(item);
  if (parents.length === 0) return;
  if (isPost) await hydrate(context, parents as HydratedPost[], needs);
  await Promise.all(
    below.map(({ read, selection }) =>
      hydrateAll(
        context,
        selection,
        parents.map((parent) => valueOf(read, parent, context)),
      ),
    ),
  );
}

/** The value, once the posts in it are hydrated. */
export async function hydrated<Value>(
  context: Context,
  info: GraphQLResolveInfo,
  loading: Promise<Value>,
): Promise<Value> {
  const [value, selection] = [await loading, selectionIn(info)];
  if (selection) await hydrateAll(context, selection, [value]);
  return value;
}

type Selecting = Context & { selected?: Need[] };

/** What the current field's posts need, so that a list can load it in the same round as the facts of its rules. */
export const selectedIn = (context: Selecting): Need[] => context.selected ?? [];

/** Wraps every resolver, so that no way to a post can forget to hydrate it. */
export function hydrating(type: string, field: string, given: unknown): unknown {
  if (typeof given !== 'function' || field.startsWith('__')) return given;
  const resolver = given as Resolver;
  resolvers.set(`${type}.${field}`, resolver);
  if (resolver.needs) return resolver;
  return (parent: never, args: unknown, context: Context, info: GraphQLResolveInfo): unknown => {
    const selected = selectionIn(info)?.needs;
    if (!selected) return resolver(parent, args, context, info);
    const selecting: Selecting = { selected, ...context };
    return hydrated(context, info, Promise.resolve(resolver(parent, args, selecting, info)));
  };
}
