import { bundleForBrowser } from '../scripts/bundle.js';

await bundleForBrowser({
  main: 'graphiql/main.tsx',
  'editor.worker': 'monaco-editor/editor/editor.worker.js',
  'json.worker': 'monaco-editor/languages/features/json/json.worker.js',
  'graphql.worker': 'monaco-graphql/esm/graphql.worker.js',
});
