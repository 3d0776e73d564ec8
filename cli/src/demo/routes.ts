import type { IncomingMessage } from 'node:http';
import fastifyStatic from '@fastify/static';
import { signToken, type Config } from '@fanline/platform';
import { EXAMPLE_APP } from '../files.ts';
import type { DevParts } from '../service/service.ts';
import { demoSubject, SIGN_INS } from './community.ts';

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;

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
  graphiqlToken: async (request) =>
    mayHaveTokens(request, [config.HOST, ...allowedHosts]) ? signToken(config, demoSubject(1)) : '',
  async addRoutes(app) {
    await app.register(fastifyStatic, { root: EXAMPLE_APP, prefix: '/app', redirect: true });
    app.get('/', (_request, reply) => reply.redirect('/app/'));
    app.get('/app/accounts.json', async (request, reply) => {
      if (!mayHaveTokens(request.raw, [config.HOST, ...allowedHosts]))
        return reply
          .code(403)
          .send({ message: 'Demo tokens are for localhost; name another host with --allow-host' });
      return Promise.all(
        SIGN_INS.map(demoSubject).map(async (subject) => ({
          subject,
          token: await signToken(config, subject),
        })),
      );
    });
  },
});
