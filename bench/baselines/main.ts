// One baseline server, named by the first argument. All check tokens as Fanline does, with the same cache.
import { createAuthenticator, createRuntime, openPlatform, Primary } from '@fanline/platform';
import { readConfig } from '../../cli/src/config.ts';
import { serveBare } from './bare.ts';
import { serveSingle } from './single.ts';
import { narrowedPullPage, pullPage } from './sql.ts';
import { serveFeed, serveGateway, servePosts, serveUsers } from './stock.ts';

const [name = '', ...subgraphPorts] = process.argv.slice(2);
const runtime = createRuntime(readConfig(process.env));
const { PORT: port } = runtime.config;
const authenticate = createAuthenticator(runtime);
const db = new Primary(runtime);

const BASELINES: Record<string, () => Promise<void>> = {
  users: () => serveUsers(port, db),
  posts: () => servePosts(port, db),
  feed: () => serveFeed(port, db, authenticate),
  gateway: () => serveGateway(port, subgraphPorts),
  single: () => serveSingle(port, db, authenticate, pullPage),
  narrowed: () => serveSingle(port, db, authenticate, narrowedPullPage),
  bare: async () => serveBare(port, await openPlatform(runtime), authenticate),
};
await BASELINES[name]?.();
