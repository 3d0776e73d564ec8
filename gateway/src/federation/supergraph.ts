import { composeServices } from '@apollo/composition';
import { Supergraph as Loaded } from '@apollo/federation-internals';
import { messageOf, newRequest, pause, SIGNED_OUT, type Runtime } from '@fanline/platform';
import { parse } from 'graphql';
import ownSdls from '../generated/subgraphs.json' with { type: 'json' };
import committed from '../generated/supergraph.graphql';
import { remoteSource } from '../sources/remote.ts';

const POLL_MS = 2000;
const LARGEST_GROUP = 3;

function compose(added: Map<string, string>): string {
  const subgraphs = [...Object.entries(ownSdls), ...added];
  const result = composeServices(
    subgraphs.map(([name, sdl]) => ({ name, url: `http://${name}/graphql`, typeDefs: parse(sdl) })),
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
  return result.supergraphSdl;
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
  /** The latest answer of each added subgraph; null if it gave no schema. */
  readonly #answers = new Map<string, string | null>();
  /** Schemas that have not composed yet. */
  readonly #waiting = new Map<string, string>();

  constructor(private readonly runtime: Runtime) {}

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
  #addSomeGroup(causes: Map<string, string>): boolean {
    for (const group of groupsToTry([...this.#waiting.keys()])) {
      const added = new Map([...this.added, ...[...this.#waiting].filter(([name]) => group.includes(name))]);
      try {
        this.sdl = compose(added);
      } catch (error) {
        if (group.length === 1) causes.set(String(group[0]), messageOf(error));
        continue;
      }
      this.added = added;
      for (const name of group) this.#waiting.delete(name);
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
    const causes = new Map<string, string>();
    while (this.#addSomeGroup(causes));
    for (const subgraph of this.#waiting.keys())
      log.error({ subgraph, cause: causes.get(subgraph) }, 'an added subgraph does not compose');
    return this.sdl !== before;
  }

  async watch(signal: AbortSignal, onChange: (sdl: string) => void): Promise<void> {
    while (this.runtime.config.EXTRA_SUBGRAPHS.length > 0 && !signal.aborted) {
      await pause(POLL_MS, signal);
      if (!signal.aborted && (await this.refresh()) && !signal.aborted) onChange(this.sdl);
    }
  }
}
