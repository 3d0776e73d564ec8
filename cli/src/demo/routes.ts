import type { IncomingMessage } from 'node:http';
import fastifyStatic from '@fastify/static';
import { signToken, UsageError, type Config } from '@fanline/platform';
import { EXAMPLE_APP } from '../files.ts';
import type { DevParts } from '../service/service.ts';
import { demoSubject, SIGN_INS } from './community.ts';
import { tokenFor } from './token.ts';

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;

const NOT_LOCAL = { message: 'Demo tokens are for localhost; name another host with --allow-host' };

const hostnameOf = (host: string): string => URL.parse(`http://${host}`)?.hostname ?? '';

/**
 * A page on another site can reach this server by pointing its own name at 127.0.0.1, and then sends that name as the
 * host. It can also ask across origins, which CORS_ORIGINS may allow. A tunnel names the public host in a header.
 */
function mayHaveTokens({ headers }: IncomingMessage, allowed: string[]): boolean {
  const { host = '', 'x-forwarded-host': forwarded = [], origin } = headers;
  const hosts = [host, forwarded, origin?.replace(/^\w+:\/\//, '') ?? []].flat().map(hostnameOf);
  return hosts.every(
    (name) => LOOPBACK.test(name) || (name !== '' && allowed.map(hostnameOf).includes(name)),
  );
}

/** These hand out tokens with no password, which is why `fanline serve` never has them. */
export const devParts = (config: Config, allowedHosts: string[] = []): DevParts => ({
  offersTokens: (request) => mayHaveTokens(request, [config.HOST, ...allowedHosts]),
  async addRoutes(app, platform) {
    app.get('/dev/token', async (request, reply) => {
      reply.header('cache-control', 'no-store');
      if (!mayHaveTokens(request.raw, [config.HOST, ...allowedHosts])) return reply.code(403).send(NOT_LOCAL);
      return tokenFor(platform, request.query).catch((error: unknown) => {
        if (!(error instanceof UsageError)) throw error;
        return reply.code(400).send({ message: error.message });
      });
    });
    await app.register(fastifyStatic, { root: EXAMPLE_APP, prefix: '/app', redirect: true });
    app.get('/', (_request, reply) => reply.redirect('/app/'));
    app.get('/app/limits.json', () => ({ postLength: config.MAX_POST_LENGTH }));
    app.get('/app/accounts.json', async (request, reply) => {
      if (!mayHaveTokens(request.raw, [config.HOST, ...allowedHosts])) return reply.code(403).send(NOT_LOCAL);
      return Promise.all(
        SIGN_INS.map(demoSubject).map(async (subject) => ({
          subject,
          token: await signToken(config, subject),
        })),
      );
    });
  },
});
