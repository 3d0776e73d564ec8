import type { Feature } from '@fanline/platform';
import { listenersOf } from './listeners.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const notices: Feature = { name: 'notices', sdl, resolvers, prepare: listenersOf };
