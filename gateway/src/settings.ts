import { setting, type ValuesOf } from '@fanline/platform';
import { z } from 'zod';

const extraSubgraph = z
  .string()
  .regex(/^(?!(users|posts|feed)=)[a-z][\w-]*=/i, {
    error: 'must be name=url pairs, and no name may be users, posts or feed',
  })
  .transform((pair) => ({ name: pair.slice(0, pair.indexOf('=')), url: pair.slice(pair.indexOf('=') + 1) }))
  .pipe(z.object({ name: z.string(), url: setting.httpUrl }));

export const settings = {
  REQUIRE_SIGN_IN: setting.onOff.default(false),
  BACKEND_ONLY: setting
    .listOf(z.string().regex(/^\w+$/, { error: 'must be names of mutations, separated by commas' }))
    .default([]),
  EXECUTOR: z.enum(['compiled', 'gateway'], { error: 'must be "compiled" or "gateway"' }).default('compiled'),
  USERS_URL: setting.httpUrl.optional(),
  POSTS_URL: setting.httpUrl.optional(),
  FEED_URL: setting.httpUrl.optional(),
  ACTIVITY_URL: setting.httpUrl.optional(),
  EXTRA_SUBGRAPHS: setting.listOf(extraSubgraph).default([]),
  APOLLO_PLUGINS: z.string().optional(),
  REQUESTS_PER_MINUTE: setting.whole(1).default(3000),
  MAX_QUERY_COST: setting.whole(1).default(20_000),
  MAX_ANSWER_MB: setting.whole(1).default(10),
  MAX_IN_FLIGHT: setting.whole(1).default(1024),
  OPERATION_TIMEOUT_MS: setting.whole(1).default(10_000),
  MAX_SOCKETS_PER_ACCOUNT: setting.whole(1).default(20),
  MAX_SUBSCRIPTIONS_PER_ACCOUNT: setting.whole(1).default(40),
  CORS_ORIGINS: setting.listOf(z.string()).default([]),
  TRUSTED_PROXIES: setting
    .listOf(
      z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], { error: 'must be IP addresses or CIDR ranges' }),
    )
    .default([]),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
