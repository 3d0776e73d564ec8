import { UsageError, type Runtime } from '@fanline/platform';
import { parse } from 'graphql';
import ownSdls from '../generated/subgraphs.json' with { type: 'json' };
import { namesIn } from './names.ts';

/**
 * A misspelt name would leave its mutation open, so it stops the start. While the schema of some added subgraph is
 * missing, the name may be one of that subgraph's, and is only logged.
 */
export function checkBackendOnly({ config, log }: Runtime, addedSdls: string[]): void {
  if (config.BACKEND_ONLY.length === 0) return;
  const known = [...Object.values(ownSdls), ...addedSdls].flatMap((sdl) => namesIn(parse(sdl)));
  const unknown = config.BACKEND_ONLY.filter((name) => !known.includes(`Mutation.${name}`));
  if (unknown.length === 0) return;
  if (addedSdls.length === config.EXTRA_SUBGRAPHS.length)
    throw new UsageError(`BACKEND_ONLY: there is no mutation named ${unknown.join(' or ')}`);
  log.warn({ unknown }, 'BACKEND_ONLY names mutations that only an added subgraph can have');
}
