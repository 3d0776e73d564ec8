import { fileURLToPath } from 'node:url';

// The build puts these in cli/dist, which this path names from the source and from the bundle alike.
const shipped = (path: string): string => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

export const MIGRATIONS = shipped('migrations');
export const COMMAND = shipped('main.js');
export const TEST_COMMANDS = shipped('local/test-commands.js');
export const GRAPHIQL = shipped('graphiql');
export const EXAMPLE_APP = shipped('web');
