import type { Feature } from '@fanline/platform';
import { checkMetrics } from './metrics.ts';
import { checkSettings, settings } from './settings.ts';

/** Asks the app's backend before Fanline stores what a user has written. The features that store it call `runCheck`. */
export const check: Feature = { name: 'check', settings, checkSettings, prepare: checkMetrics };
