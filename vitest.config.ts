import { defineConfig } from 'vitest/config';

// These need a dozen servers, or a checkout of the previous release, so each runs only in the mode of its name.
const APART: Record<string, string> = {
  cluster: 'tests/scale/cluster/*.test.ts',
  upgrade: 'tests/upgrade/*.test.ts',
};
const LEFT_OUT = [...Object.values(APART), ...(process.env.TEST_CITUS_URL ? [] : ['tests/scale/citus/**'])];

const ONLY: Record<string, string> = { ...APART, unit: 'tests/unit/*.test.ts' };

export default defineConfig(({ mode }) => ({
  // As scripts/bundle.js does for the build.
  plugins: [
    {
      name: 'text-files',
      transform: (text, id) =>
        /\.(lua|graphql)$/.test(id) ? `export default ${JSON.stringify(text)}` : null,
    },
  ],
  // Node and Apollo load the CommonJS build, and graphql refuses objects from a second copy of itself.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    include: [ONLY[mode] ?? 'tests/**/*.test.ts'],
    exclude: mode in APART ? [] : LEFT_OUT,
    globalSetup: mode === 'unit' ? [] : 'tests/support/global-setup.ts',
    env: { APOLLO_TELEMETRY_DISABLED: 'true' },
    maxWorkers: mode in APART ? 1 : 2,
    // Files share the loaded modules, which halves the run; each still has a database and a key prefix of its own.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
}));
