import type { Feature } from '@fanline/platform';
import { loadRanker, rankerFailures } from './ranker.ts';

export const ranking: Feature = {
  name: 'ranking',
  prepare(platform) {
    rankerFailures(platform);
    return loadRanker(platform);
  },
};
