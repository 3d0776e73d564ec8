import {
  Claim,
  createRuntime,
  openPlatform,
  Primary,
  requireMigrated,
  type Config,
  type Database,
  type Platform,
} from '@fanline/platform';
import { MIGRATIONS } from '../files.ts';
import { commandConfig } from '../local/running.ts';

export async function migratedConfig(): Promise<Config> {
  const config = commandConfig();
  await requireMigrated(config, MIGRATIONS);
  return { ...config, LOG_LEVEL: 'error' };
}

export async function withDatabase(work: (db: Database, config: Config) => Promise<unknown>): Promise<void> {
  const config = await migratedConfig();
  const db = new Primary(createRuntime(config));
  await work(db, config).finally(() => db.close());
}

export async function withPlatform(work: (platform: Platform) => Promise<void>): Promise<void> {
  const platform = await openPlatform(createRuntime(await migratedConfig()));
  await new Claim(platform)
    .check()
    .then(() => work(platform))
    .finally(() => platform.close());
}
