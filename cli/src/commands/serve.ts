import { readConfig } from '../config.ts';
import { ROLES, type Role } from '../service/roles.ts';
import { startService } from '../service/service.ts';
import { stopSignal, untilStopped } from './until-stopped.ts';

export async function serve(roles: Role[]): Promise<void> {
  const stopping = stopSignal();
  const service = await startService(readConfig(process.env), roles.length > 0 ? roles : [...ROLES]);
  // One request's bug must not end the others.
  process.on('unhandledRejection', (err) => service.log.error({ err }, 'unexpected error'));
  await Promise.race([untilStopped(stopping), service.failure]).finally(() => service.stop());
}
