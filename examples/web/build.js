import { bundleForBrowser } from '../../scripts/bundle.js';

await bundleForBrowser(['src/main.tsx', 'src/index.html']);
