import { fileURLToPath } from 'node:url';

// The build puts these in cli/dist, which this path names from the source and from the bundle alike.
const shipped = (folder: string): string => fileURLToPath(new URL(`../dist/${folder}`, import.meta.url));

export const MIGRATIONS = shipped('migrations');
export const GRAPHIQL = shipped('graphiql');
export const EXAMPLE_APP = shipped('web');
