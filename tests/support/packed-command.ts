import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const inCli = (path) => fileURLToPath(new URL(`../../cli/${path}`, import.meta.url));

/** The command as users run it. */
export const BUILT_COMMAND = inCli('bin/fanline.js');

/**
 * The same with its packages bundled in, which starts in under half the time. The tests start it hundreds of times.
 * It lies beside cli/dist, to find the files there.
 */
export const PACKED_COMMAND = inCli('.packed/fanline.js');

export const packCommand = () =>
  build({
    entryPoints: [BUILT_COMMAND],
    outdir: inCli('.packed'),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    minifyWhitespace: true,
    lineLimit: 120,
    logLevel: 'error',
    banner: { js: `const require = process.getBuiltinModule('module').createRequire(import.meta.url);` },
  });
