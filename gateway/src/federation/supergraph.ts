import { composeServices } from '@apollo/composition';
import { Supergraph as Loaded } from '@apollo/federation-internals';
import { messageOf, newRequest, pause, SIGNED_OUT, type Runtime, type SubgraphName } from '@fanline/platform';
import { parse } from 'graphql';
import ownSdls from '../generated/subgraphs.json' with { type: 'json' };
import committed from '../generated/supergraph.graphql';
import { remoteSource } from '../sources/remote.ts';
import core from './core-names.json' with { type: 'json' };
import { giveWay, namesOutside } from './give-way.ts';

const POLL_MS = 2000;
const LARGEST_GROUP = 3;

/** An added subgraph may have the name of a built-in one. That one then gets a prefix which no added name can have. */
const GIVEN_WAY = 'fanline.';

export const ownSubgraphNamed = (name: string): SubgraphName => name.replace(GIVEN_WAY, '') as SubgraphName;

let yielding: string[] | undefined;
/** The built-in names that give way to an added subgraph's. The core is fixed, so every new name is among them. */
export const yieldingNames = (): string[] =>
  (yielding ??= namesOutside(
    core,
    Object.values(ownSdls).map((sdl) => parse(sdl)),
  ));

/** `builtIn` has the schemas of Fanline's own subgraphs, by their names in the supergraph. */
function compose(
  builtIn: Map<string, string>,
  added: Map<string, string>,
): { sdl: string; leftOut: Set<string> } {
  const names = [...builtIn.keys(), ...added.keys()];
  const theirs = [...added.values()].map((sdl) => parse(sdl));
  const { own, leftOut } = giveWay(
    [...builtIn.values()].map((sdl) => parse(sdl)),
    theirs,
    yieldingNames(),
  );
  const result = composeServices(
    [...own, ...theirs].map((typeDefs, index) => ({
      name: String(names[index]),
      url: `http://${names[index]}/graphql`,
      typeDefs,
    })),
  );
  if (result.errors)
    throw new Error(
      result.errors
        .map((error) => error.message)
        .join(' ')
        .replaceAll('\n', ' '),
    );
  // Composition accepts features, such as @authenticated, that Apollo Gateway refuses with this same call.
  Loaded.build(result.supergraphSdl);
  return { sdl: result.supergraphSdl, leftOut };
}

function* groupsOf(names: string[], size: number): Generator<string[]> {
  if (size === 0) yield [];
  for (const [index, name] of size > 0 ? names.entries() : [])
    for (const others of groupsOf(names.slice(index + 1), size - 1)) yield [name, ...others];
}

/** All of them at once is the usual case. Otherwise one is faulty, and the others may be needed in twos or threes. */
function* groupsToTry(names: string[]): Generator<string[]> {
  if (names.length > 0) yield names;
  for (let size = 1; size < Math.min(names.length, LARGEST_GROUP + 1); size++) yield* groupsOf(names, size);
}

/**
 * Fanline's own schemas are built in, so the gateway starts whatever is down. An added subgraph joins as soon as it
 * composes with the others. Until then its schema waits, and the last one that did compose stays in use.
 */
export class Supergraph {
  sdl: string = committed;
  /** The schemas of the added subgraphs that are part of `sdl`. */
  added = new Map<string, string>();
  /** The built-in names that those subgraphs use, and what needs them. */
  leftOut: ReadonlySet<string> = new Set();
  /** Why each added subgraph's latest schema is not in use. */
  readonly faults = new Map<string, string>();
  /** The latest answer of each added subgraph; null if it gave no schema. */
  readonly #answers = new Map<string, string | null>();
  /** Schemas that have not composed yet. */
  readonly #waiting = new Map<string, string>();

  readonly #builtIn = new Map<string, string>();

  constructor(private readonly runtime: Runtime) {
    const isTaken = (name: string): boolean =>
      runtime.config.EXTRA_SUBGRAPHS.some((added) => added.name === name);
    for (const [name, sdl] of Object.entries(ownSdls))
      this.#builtIn.set(isTaken(name) ? GIVEN_WAY + name : name, sdl);
    if (!Object.keys(ownSdls).every((name) => this.#builtIn.has(name)))
      this.sdl = compose(this.#builtIn, this.added).sdl;
  }

  /** Until an added subgraph has given a schema, any name outside the core may turn out to be its own. Returns such a subgraph. */
  mayYetClaim(name: string): string | undefined {
    const isUnheard = (subgraph: string): boolean =>
      !this.added.has(subgraph) && !this.#waiting.has(subgraph);
    const unheard = this.runtime.config.EXTRA_SUBGRAPHS.map((subgraph) => subgraph.name).find(isUnheard);
    return unheard && yieldingNames().includes(name) && !this.leftOut.has(name) ? unheard : undefined;
  }

  /** Asks an added subgraph for its schema. True if that differs from its last answer. */
  async #ask({ name, url }: { name: string; url: string }): Promise<boolean> {
    const { log } = this.runtime;
    const result = await remoteSource(name, url, POLL_MS)
      .execute(
        { query: '{ _service { sdl } }' },
        newRequest('schema', SIGNED_OUT, log.child({}, { level: 'silent' })),
      )
      .catch(() => null);
    const sdl = (result?.data?._service as { sdl?: string } | undefined)?.sdl ?? null;
    if (sdl === this.#answers.get(name)) return false;
    this.#answers.set(name, sdl);
    if (sdl === null) log.warn({ subgraph: name }, 'an added subgraph gives no schema; asking again');
    else this.#waiting.set(name, sdl);
    return sdl !== null;
  }

  /** Adds the first group of waiting schemas that composes, and notes why each other one did not. False if none does. */
  #addSomeGroup(): boolean {
    for (const group of groupsToTry([...this.#waiting.keys()])) {
      const added = new Map([...this.added, ...[...this.#waiting].filter(([name]) => group.includes(name))]);
      try {
        ({ sdl: this.sdl, leftOut: this.leftOut } = compose(this.#builtIn, added));
      } catch (error) {
        if (group.length === 1) this.faults.set(String(group[0]), messageOf(error));
        continue;
      }
      this.added = added;
      for (const name of group) for (const pending of [this.#waiting, this.faults]) pending.delete(name);
      return true;
    }
    return false;
  }

  /** True if the schema changed. */
  async refresh(): Promise<boolean> {
    const { config, log } = this.runtime;
    const before = this.sdl;
    const news = await Promise.all(config.EXTRA_SUBGRAPHS.map((subgraph) => this.#ask(subgraph)));
    if (!news.includes(true)) return false;
    // Any new schema may be what a waiting one lacked, and so may each one that joins.
    while (this.#addSomeGroup());
    for (const subgraph of this.#waiting.keys())
      log.error({ subgraph, cause: this.faults.get(subgraph) }, 'an added subgraph does not compose');
    if (this.sdl !== before && this.leftOut.size > 0)
      log.warn(
        { leftOut: [...this.leftOut] },
        'built-in names are left out, because added subgraphs use them',
      );
    return this.sdl !== before;
  }

  async watch(signal: AbortSignal, onChange: (sdl: string) => void): Promise<void> {
    while (this.runtime.config.EXTRA_SUBGRAPHS.length > 0 && !signal.aborted) {
      await pause(POLL_MS, signal);
      if (!signal.aborted && (await this.refresh()) && !signal.aborted) onChange(this.sdl);
    }
  }
}
