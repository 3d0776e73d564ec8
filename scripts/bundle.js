import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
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

/** A library that an app's own bundler takes in. The banner is for frameworks with server components. */
export const bundleForApps = (entryPoints) =>
  bundle(entryPoints, { target: 'es2022', packages: 'external', banner: { js: "'use client';" } });

/** Writes the declarations of a file and, unless `alone`, of the files that it imports. `npm run check` checks the types. */
export function writeTypes(entryPoint, outDir, { alone = false } = {}) {
  const tsc = fileURLToPath(new URL('../node_modules/.bin/tsc', import.meta.url));
  const flags = ['--ignoreConfig', '--noCheck', '--declaration', '--emitDeclarationOnly', '--strict'];
  const places = ['--rootDir', dirname(entryPoint), '--outDir', outDir];
  execFileSync(tsc, [entryPoint, ...flags, ...places, ...(alone ? ['--noResolve'] : [])], {
    stdio: 'inherit',
  });
}
