import fastifyStatic from '@fastify/static';
import { signToken, type Config } from '@fanline/platform';
import { EXAMPLE_APP } from '../files.ts';
import type { DevParts } from '../service/service.ts';
import { demoSubject, SIGN_INS } from './community.ts';

/** These hand out tokens to whoever asks, which is why `fanline serve` never has them. */
export const devParts = (config: Config): DevParts => ({
  graphiqlToken: () => signToken(config, demoSubject(1)),
  async addRoutes(app) {
    await app.register(fastifyStatic, { root: EXAMPLE_APP, prefix: '/app', redirect: true });
    app.get('/', (_request, reply) => reply.redirect('/app/'));
    app.get('/app/accounts.json', () =>
      Promise.all(
        SIGN_INS.map(demoSubject).map(async (subject) => ({
          subject,
          token: await signToken(config, subject),
        })),
      ),
    );
  },
});
