import type { ApolloServerPlugin } from '@apollo/server';
import * as off from '@apollo/server/plugin/disabled';
import { ApolloServerPluginInlineTrace } from '@apollo/server/plugin/inlineTrace';
import { importModuleOf, UsageError, type Runtime } from '@fanline/platform';

/** The operator's plugins. */
export async function loadPlugins({ config }: Runtime): Promise<ApolloServerPlugin[]> {
  if (!config.APOLLO_PLUGINS) return [];
  const { default: plugins } = await importModuleOf('APOLLO_PLUGINS', config.APOLLO_PLUGINS);
  if (!Array.isArray(plugins))
    throw new UsageError('APOLLO_PLUGINS: the default export must be a list of plugins');
  const bad = plugins.findIndex((it) => typeof it !== 'object' || !it || Array.isArray(it) || 'then' in it);
  if (bad < 0) return plugins as ApolloServerPlugin[];
  throw new UsageError(
    `APOLLO_PLUGINS: item ${bad + 1} is not a plugin. If it is a function that makes one, call it; if a promise, await it`,
  );
}

const builtInNameOf = (plugin: ApolloServerPlugin): unknown => Reflect.get(plugin, '__internal_plugin_id__');

/**
 * Apollo Server adds each of its built-in plugins unless the list names it. Some cost CPU on every request, and the
 * reporting ones start if the environment has an APOLLO_KEY, which may be meant for the app's own server.
 */
export function withDefaults(plugins: ApolloServerPlugin[], isPublic: boolean): ApolloServerPlugin[] {
  const defaults = [
    off.ApolloServerPluginCacheControlDisabled(),
    off.ApolloServerPluginLandingPageDisabled(),
    off.ApolloServerPluginSchemaReportingDisabled(),
    off.ApolloServerPluginUsageReportingDisabled(),
    // The times in a trace could tell a hidden row from a missing one, so only a subgraph gives one: its callers are gateways.
    isPublic
      ? off.ApolloServerPluginInlineTraceDisabled()
      : ApolloServerPluginInlineTrace({ includeErrors: { masked: true } }),
  ];
  const named = plugins.map(builtInNameOf);
  return [...plugins, ...defaults.filter((plugin) => !named.includes(builtInNameOf(plugin)))];
}
