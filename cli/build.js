import { cpSync } from 'node:fs';
import { bundleForNode } from '../scripts/bundle.js';

await bundleForNode(['src/main.ts']);
cpSync('../prisma/migrations', 'dist/migrations', { recursive: true });
cpSync('../gateway/dist', 'dist/graphiql', { recursive: true });
cpSync('../examples/web/dist', 'dist/web', { recursive: true });
