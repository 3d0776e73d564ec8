import type { Runtime } from './runtime.ts';
import { readTraceSettings } from './trace-options.ts';
import type { Tracer } from './tracer.ts';

/** Loads the SDK and gives a tracer, if the settings turn tracing on. `roles` are those of this process. */
export async function startTracer({ config, log }: Runtime, roles: string[]): Promise<Tracer | undefined> {
  const settings = readTraceSettings(config, (message) => log.warn(message));
  if (!settings) return undefined;
  const { createTracer } = await import('./sdk.ts');
  return createTracer(
    { ...settings, resource: { ...settings.resource, 'fanline.roles': roles.join() } },
    log,
  );
}
