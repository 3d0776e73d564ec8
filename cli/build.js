import { cpSync } from 'node:fs';
import { bundleForNode, writeTypes } from '../scripts/bundle.js';

await bundleForNode(['src/main.ts', 'src/testing.ts', 'src/local/test-commands.ts']);
writeTypes('src/testing.ts', 'dist', { alone: true });
cpSync('../prisma/migrations', 'dist/migrations', { recursive: true });
cpSync('../gateway/dist', 'dist/graphiql', { recursive: true });
cpSync('../examples/web/dist', 'dist/web', { recursive: true });
