// A receiver of Fanline's webhooks that sends the news of each inbox to its owner's browsers, by Web Push.
import Fastify from 'fastify';
import { addBrowserRoutes } from './browsers.ts';
import { settings } from './settings.ts';
import { closeStore, createTables } from './store.ts';
import { addWebhookRoute } from './webhooks.ts';

await createTables();
const server = Fastify({ logger: { level: 'warn' }, requestTimeout: 10_000 });
// As a plugin, the webhook's route has a parser of its own.
await server.register(async (scope) => addWebhookRoute(scope));
addBrowserRoutes(server);
server.addHook('onClose', closeStore);
process.once('SIGTERM', () => void server.close());

const address = await server.listen({ host: settings.host, port: settings.port });
console.log(`Listening. Start Fanline with WEBHOOK_URLS=${address}/`);
