// The staff console is only files. Whatever it shows or does goes through /graphql, under the credential of its user.
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';

// The page holds a staff credential and shows what strangers wrote. So it may run only its own script, talk only to this
// server, turn no string into markup, and sit in no frame.
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

export async function serveConsole(app: FastifyInstance, files: string): Promise<void> {
  await app.register(async (scope) => {
    scope.addHook('onRequest', async (_request, reply) => void reply.headers(HEADERS));
    // The address is relative, so that it works under a proxy's prefix.
    scope.get('/console', (_request, reply) => reply.redirect('console/'));
    await scope.register(fastifyStatic, { root: files, prefix: '/console/', decorateReply: false });
  });
}
