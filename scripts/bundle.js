import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies, devDependencies } = JSON.parse(
  readFileSync(new URL('../package.json', import.meta.url), 'utf8'),
);

function bundle(entryPoints, options) {
  rmSync('dist', { recursive: true, force: true });
  return build({
    entryPoints,
    absWorkingDir: process.cwd(),
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    logLevel: 'warning',
    ...options,
  });
}

/** The workspaces with their Lua and SDL become one program; other packages stay imports. */
export const bundleForNode = (entryPoints) =>
  bundle(entryPoints, {
    platform: 'node',
    target: 'node20.19',
    external: Object.keys({ ...dependencies, ...devDependencies }),
    loader: { '.lua': 'text', '.graphql': 'text' },
  });

export const bundleForBrowser = (entryPoints) =>
  bundle(entryPoints, {
    minify: true,
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
    loader: { '.ttf': 'file', '.html': 'copy' },
  });
