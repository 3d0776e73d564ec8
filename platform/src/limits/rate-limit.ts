import {
  RateLimiterMemory,
  RateLimiterRedis,
  RateLimiterRes,
  type RateLimiterAbstract,
} from 'rate-limiter-flexible';
import type { Config } from '../settings/config.ts';
import { Refusal } from '../errors/errors.ts';
import type { Context } from '../graphql/context.ts';
import type { Platform } from '../platform.ts';
import { oncePer } from '../process/once-per.ts';

/** Counts one use of the key, and refuses it if that is too many. */
export async function consume(limiter: RateLimiterAbstract, key: string, what: string): Promise<void> {
  await limiter.consume(key).catch((refusal: unknown) => {
    if (!(refusal instanceof RateLimiterRes)) throw refusal;
    const retryAfterSeconds = Math.max(1, Math.ceil(refusal.msBeforeNext / 1000));
    throw new Refusal('RATE_LIMITED', `Too many ${what}; try again in ${retryAfterSeconds} s`, {
      retryAfterSeconds,
    });
  });
}

/** Counts one use, or refuses it. The function that it gives takes the use back. */
export type RateLimit = (context: Context, key: string) => Promise<() => Promise<unknown>>;

/** A fixed window shared through Redis. While Redis is down, each process counts for itself. The service key is exempt. */
export function defineRateLimit(
  what: string,
  seconds: number,
  allowed: (config: Config) => number,
): RateLimit {
  const limiterOf = oncePer(({ config, redis }: Platform) => {
    const window = { points: allowed(config), duration: seconds };
    return new RateLimiterRedis({
      ...window,
      storeClient: redis,
      keyPrefix: `${config.STORE_PREFIX}:rate:${what.replaceAll(' ', '-')}`,
      insuranceLimiter: new RateLimiterMemory(window),
    });
  });
  return async ({ platform, caller }, key) => {
    if (!platform.config.RATE_LIMITS || caller.isService) return () => Promise.resolve();
    await consume(limiterOf(platform), key, what);
    return () => limiterOf(platform).reward(key);
  };
}
