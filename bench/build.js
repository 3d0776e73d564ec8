import { bundleForNode } from '../scripts/bundle.js';

process.chdir(import.meta.dirname);
await bundleForNode({ main: 'main.ts', stock: 'baselines/stock/main.ts', tuned: 'baselines/tuned/main.ts' });
