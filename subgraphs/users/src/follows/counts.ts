import { countLoaderOf, defineAccountCount, type Context, type Platform } from '@fanline/platform';
import { FOLLOWERS } from '../relationships/followers.ts';

export const loadFollowerCount = (context: Context, userId: bigint): Promise<number> =>
  countLoaderOf(FOLLOWERS)(context, [userId]);

export const readFollowerCount = (platform: Platform, userId: bigint): Promise<number> =>
  countLoaderOf(FOLLOWERS).fresh(platform, [userId]);

export const loadFollowingCount = defineAccountCount('following_counts', 'following');
