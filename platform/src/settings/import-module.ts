import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '../errors/errors.ts';

/** The exports of the operator's module whose path is the value of a setting. */
export const importModuleOf = (setting: string, path: string): Promise<Record<string, unknown>> =>
  import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    throw new UsageError(`${setting}: ${messageOf(error)}`);
  });
