import { bundleForApps, writeTypes } from '../scripts/bundle.js';

await bundleForApps(['src/index.ts']);
writeTypes('src/index.ts', 'dist');
