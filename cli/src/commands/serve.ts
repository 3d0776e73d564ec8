import { readConfig } from '@fanline/platform';
import { ROLES, type Role } from '../service/roles.ts';
import { startService } from '../service/service.ts';
import { stopSignal, untilStopped } from './until-stopped.ts';

export async function serve(roles: Role[]): Promise<void> {
  const stopping = stopSignal();
  const service = await startService(readConfig(process.env), roles.length > 0 ? roles : [...ROLES]);
  await untilStopped(stopping);
  await service.stop();
}
