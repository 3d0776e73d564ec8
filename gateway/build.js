import { build } from 'esbuild';
import { bundleForBrowser } from '../scripts/bundle.js';

await bundleForBrowser({
  main: 'graphiql/main.tsx',
  'editor.worker': 'monaco-editor/editor/editor.worker.js',
  'json.worker': 'monaco-editor/languages/features/json/json.worker.js',
  'graphql.worker': 'monaco-graphql/esm/graphql.worker.js',
});

// The console shares no file with GraphiQL, so that a proxy can pass one and refuse the other.
await build({
  entryPoints: ['console/main.tsx', 'console/index.html', 'console/icon.svg'],
  outdir: 'dist/console',
  bundle: true,
  minify: true,
  format: 'esm',
  jsx: 'automatic',
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'warning',
});
