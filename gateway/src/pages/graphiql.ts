import type { IncomingMessage } from 'node:http';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

export interface Graphiql {
  /** The folder of its script and styles. */
  files: string;
  /** Whether `/dev/token` would answer this browser, so that the page can offer any account. */
  offersTokens(request: IncomingMessage): boolean;
}

const page = (offersTokens: boolean): string => `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="color-scheme" content="light dark" />
    <title>Fanline GraphiQL</title>
    <link rel="icon" href="data:," />
    <link rel="stylesheet" href="graphiql/main.css" />
  </head>
  <body>
    <div id="graphiql" data-offers-tokens="${offersTokens}"></div>
    <script type="module" src="graphiql/main.js"></script>
  </body>
</html>
`;

/** The page's addresses are relative, so that it works under a proxy's prefix. They do not fit `/graphql/`. */
export const sendGraphiql = (
  graphiql: Graphiql,
  request: FastifyRequest,
  reply: FastifyReply,
): FastifyReply =>
  request.routeOptions.url?.endsWith('/')
    ? reply.redirect('../graphql')
    : reply
        .type('text/html; charset=utf-8')
        .header('cache-control', 'no-store')
        .send(page(graphiql.offersTokens(request.raw)));

export async function serveGraphiqlFiles(app: FastifyInstance, { files }: Graphiql): Promise<void> {
  await app.register(fastifyStatic, {
    root: files,
    prefix: '/graphiql/',
    decorateReply: false,
    // The console is built into a folder below these, and must be served only with its own headers.
    allowedPath: (path) => /^\/[\w.-]+\.\w+$/.test(path),
  });
}
