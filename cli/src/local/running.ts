// How the other commands find a running `fanline dev`: it leaves its settings in its data folder, and in the
// default one if that is another.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError, type Config, type Environment } from '@fanline/platform';
import { readConfig } from '../config.ts';

export const DEFAULT_DATA = '.fanline';

interface Running {
  pid: number;
  settings: Environment;
}

const fileIn = (folder: string): string => join(resolve(folder), 'running.json');

export function runningIn(folder: string): Running | null {
  if (!existsSync(fileIn(folder))) return null;
  const running = JSON.parse(readFileSync(fileIn(folder), 'utf8')) as Running;
  try {
    process.kill(running.pid, 0);
  } catch {
    return null;
  }
  // In a container, the process that left the file may have had this one's id.
  return running.pid === process.pid ? null : running;
}

/** Returns the function that takes the announcement back. */
export function announceRunning(folder: string, settings: Environment): () => void {
  const folders = [folder, DEFAULT_DATA].filter((it) => !runningIn(it));
  for (const it of folders) {
    mkdirSync(it, { recursive: true, mode: 0o700 });
    writeFileSync(fileIn(it), JSON.stringify({ pid: process.pid, settings }), { mode: 0o600 });
  }
  return () => folders.forEach((it) => rmSync(fileIn(it), { force: true }));
}

export const givenSettings = (): Environment =>
  Object.fromEntries(Object.entries(process.env).filter(([, value]) => value));

/** The environment's settings, or, if it lacks the one needed, those of the running `fanline dev`. */
export function commandConfig(
  needed: 'DATABASE_URL' | 'JWT_SECRET' | 'WEBHOOK_URLS' = 'DATABASE_URL',
): Config {
  const given = givenSettings();
  if (given[needed]) return readConfig(given);
  const running = runningIn(DEFAULT_DATA);
  if (!running)
    throw new UsageError(`${needed} is not set, and no \`fanline dev\` is running from this folder`);
  return readConfig({ ...running.settings, ...given });
}
