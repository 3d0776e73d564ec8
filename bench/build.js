import { bundleForNode } from '../scripts/bundle.js';

process.chdir(import.meta.dirname);
await bundleForNode({ main: 'main.ts', baseline: 'baselines/main.ts' });
