import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Subgraph } from '@fanline/platform';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

/** The subgraphs as the source describes them now. They import SDL and Lua as text, so they must be bundled to load. */
export async function loadSubgraphs(): Promise<Subgraph[]> {
  const outfile = resolve('node_modules/.cache/fanline/features.mjs');
  await build({
    entryPoints: ['cli/src/features.ts'],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: Object.keys(manifest.dependencies),
    loader: { '.lua': 'text', '.graphql': 'text' },
  });
  return ((await import(pathToFileURL(outfile).href)) as { SUBGRAPHS: Subgraph[] }).SUBGRAPHS;
}
