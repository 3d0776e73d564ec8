import type { Feature } from '@fanline/platform';
import { loadRanker, rankerFailures } from './ranker.ts';
import { settings } from './settings.ts';

export const ranking: Feature = {
  name: 'ranking',
  settings,
  prepare(platform) {
    rankerFailures(platform);
    return loadRanker(platform);
  },
};
