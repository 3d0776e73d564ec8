// One server of stock federation, named by the first argument. It checks tokens as Fanline does, with the same cache.
import { createAuthenticator, createRuntime, Primary } from '@fanline/platform';
import { readConfig } from '../../../cli/src/config.ts';
import { serveFeed, serveGateway, servePosts, serveUsers } from './servers.ts';

const [name = '', ...subgraphPorts] = process.argv.slice(2);
const runtime = createRuntime(readConfig(process.env));
const { PORT: port } = runtime.config;
const db = new Primary(runtime);

const SERVERS: Record<string, () => Promise<void>> = {
  users: () => serveUsers(port, db),
  posts: () => servePosts(port, db),
  feed: () => serveFeed(port, db, createAuthenticator(runtime)),
  gateway: () => serveGateway(port, subgraphPorts),
};
await SERVERS[name]?.();
