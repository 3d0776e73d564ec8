import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
import type { Config } from './config.ts';
import { rateLimited } from './errors.ts';
import type { Platform } from './platform.ts';
import { oncePer } from './telemetry.ts';

export type RateLimit = (platform: Platform, key: string) => Promise<void>;

/** A fixed window shared through Redis. While Redis is down, each process counts for itself. */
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
  return async (platform, key) => {
    if (!platform.config.RATE_LIMITS) return;
    await limiterOf(platform)
      .consume(key)
      .catch((refusal: unknown) => {
        throw refusal instanceof RateLimiterRes ? rateLimited(what, refusal.msBeforeNext) : refusal;
      });
  };
}
