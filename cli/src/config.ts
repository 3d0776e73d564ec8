// The gateway's settings have an entry point of their own, so that a short command does not load the server.
import { settings as gatewaySettings } from '@fanline/gateway/settings';
import { parseSettings, type Config, type Environment, type Settings } from '@fanline/platform';
import { FEATURES } from './features.ts';
import { settings as serviceSettings } from './service/settings.ts';

const ALL = [...FEATURES.map(({ settings = {} }) => settings), serviceSettings, gatewaySettings];
const SETTINGS: Settings = Object.fromEntries(ALL.flatMap(Object.entries<Settings[string]>));

export const SETTING_NAMES: string[] = ALL.flatMap(Object.keys);

export function readConfig(environment: Environment): Config {
  const config = parseSettings(SETTINGS, environment);
  for (const feature of FEATURES) feature.checkSettings?.(config);
  return config;
}
