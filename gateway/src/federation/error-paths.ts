// A subgraph's error gives an index into `_entities`, the objects that it was asked about. Apollo Gateway applies that
// index to all the items of a list, including those of other types that it did not ask about, and so names the wrong item.
import type { ExecutionResult, FormattedExecutionResult } from 'graphql';
import type { Fetch } from '../sources/source.ts';

type Path = readonly (string | number)[];
type Entity = Record<string, unknown>;

/** The objects at a path of Apollo's, in which `@` stands for every item of a list. */
function* entitiesAt(value: unknown, rest: Path, path: Path = []): Generator<{ entity: Entity; path: Path }> {
  if (typeof value !== 'object' || value === null) return;
  const [step, ...further] = rest;
  if (Array.isArray(value))
    for (const [index, item] of value.entries())
      yield* entitiesAt(item, step === '@' ? further : rest, [...path, index]);
  else if (step === undefined) yield { entity: value as Entity, path };
  else yield* entitiesAt((value as Entity)[step], further, [...path, step]);
}

/** Apollo asks about an entity if it has the right type, and all the fields by which the subgraph finds it. */
const fits = (entity: Entity, representation: Entity): boolean =>
  entity.__typename === representation.__typename &&
  Object.keys(representation).every((key) => key in entity);

/** Where the subgraphs' errors belong in the answer to one operation. */
export class ErrorPaths {
  /** The first answer to each top field. Apollo merges later answers into these objects. */
  #data: Entity = {};
  readonly #paths = new Map<unknown, Path>();

  /** Takes note of a subgraph's answer about the objects at `at`. */
  note(at: Path, variables: Fetch['variables'], { data, errors }: FormattedExecutionResult): void {
    if (at.length === 0) this.#data = { ...data, ...this.#data };
    const representations = variables?.representations;
    if (at.length === 0 || !errors || !Array.isArray(representations)) return;
    const asked: Path[] = [];
    for (const { entity, path } of entitiesAt(this.#data, at)) {
      const next = representations[asked.length] as Entity | undefined;
      if (next && fits(entity, next)) asked.push(path);
    }
    // Those of an `@interfaceObject` are asked about under another type's name, so they keep Apollo's paths.
    if (asked.length < representations.length) return;
    for (const error of errors) {
      const [field, index, ...within] = Array.isArray(error.path) ? (error.path as Path) : [];
      const path = field === '_entities' && asked[Number(index)];
      if (path) this.#paths.set(error, [...path, ...within]);
    }
  }

  correct(result: ExecutionResult): ExecutionResult {
    for (const error of result.errors ?? [])
      Object.assign(error, { path: this.#paths.get(error.originalError) ?? error.path });
    return result;
  }
}
