import { composeServices } from '@apollo/composition';
import { Supergraph as Loaded } from '@apollo/federation-internals';
import { pause, SIGNED_OUT, type Runtime } from '@fanline/platform';
import { parse } from 'graphql';
import ownSdls from '../generated/subgraphs.json' with { type: 'json' };
import committed from '../generated/supergraph.graphql';
import { remoteSource } from '../sources/remote.ts';

const POLL_MS = 2000;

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

/**
 * Fanline's own schemas are built in, so the gateway starts whatever is down. An added subgraph joins when it
 * first answers, and one that does not compose leaves the schema as it was.
 */
export class Supergraph {
  sdl: string = committed;
  /** The schemas of the added subgraphs that are part of `sdl`. */
  added = new Map<string, string>();
  readonly #lastSeen = new Map<string, string | null>();

  constructor(private readonly runtime: Runtime) {}

  /** True if the schema changed. */
  async refresh(): Promise<boolean> {
    const { config, log } = this.runtime;
    const before = this.sdl;
    const request = {
      id: 'schema',
      caller: SIGNED_OUT,
      log: log.child({}, { level: 'silent' }),
      loaded: new Map(),
    };
    const ask = async ({ name, url }: { name: string; url: string }): Promise<void> => {
      const result = await remoteSource(name, url, POLL_MS)
        .execute({ query: '{ _service { sdl } }' }, request)
        .catch(() => null);
      const sdl = (result?.data?._service as { sdl?: string } | undefined)?.sdl ?? null;
      if (sdl === this.#lastSeen.get(name)) return;
      this.#lastSeen.set(name, sdl);
      if (sdl === null)
        return log.warn({ subgraph: name }, 'an added subgraph gives no schema; asking again');
      try {
        const added = new Map(this.added).set(name, sdl);
        this.sdl = compose(added);
        this.added = added;
      } catch (err) {
        log.error({ subgraph: name, cause: (err as Error).message }, 'an added subgraph does not compose');
      }
    };
    await Promise.all(config.EXTRA_SUBGRAPHS.map(ask));
    return this.sdl !== before;
  }

  async watch(signal: AbortSignal, onChange: (sdl: string) => void): Promise<void> {
    while (this.runtime.config.EXTRA_SUBGRAPHS.length > 0 && !signal.aborted) {
      await pause(POLL_MS, signal);
      if (!signal.aborted && (await this.refresh()) && !signal.aborted) onChange(this.sdl);
    }
  }
}
