import { readFile } from 'node:fs/promises';
import { ApolloServer } from '@apollo/server';
import * as disabled from '@apollo/server/plugin/disabled';
import { startStandaloneServer } from '@apollo/server/standalone';
import { buildSubgraphSchema } from '@apollo/subgraph';
import { parse } from 'graphql';
import { keepErasing } from './erase.ts';
import { askingAs } from './fanline.ts';
import { contextFor, resolvers, type Context } from './resolvers.ts';
import { createTables } from './store.ts';

await createTables();
const sdl = await readFile(new URL('schema.graphql', import.meta.url), 'utf8');

const { url } = await startStandaloneServer(
  new ApolloServer<Context>({
    schema: buildSubgraphSchema([{ typeDefs: parse(sdl), resolvers }]),
    includeStacktraceInErrorResponses: false,
    plugins: [
      disabled.ApolloServerPluginInlineTraceDisabled(),
      disabled.ApolloServerPluginLandingPageDisabled(),
    ],
  }),
  {
    // It is the gateway that hides posts, so nothing else should reach this address.
    listen: { host: '127.0.0.1', port: Number(process.env.RSVPS_PORT ?? 4002) },
    context: ({ req }) => Promise.resolve(contextFor(askingAs(req.headers))),
  },
);
console.log(`Listening. Start Fanline with EXTRA_SUBGRAPHS=rsvps=${url}`);

const { SERVICE_KEY } = process.env;
if (SERVICE_KEY) await keepErasing(askingAs({ authorization: `Bearer ${SERVICE_KEY}` }));
else console.log("With no SERVICE_KEY it cannot read Fanline's event log, so it erases no answers");
