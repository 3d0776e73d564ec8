import { fileURLToPath } from 'node:url';

/** Keeps the build tools from calling out. Prisma downloads its schema engine unless it is pointed at some file. */
export const QUIET = {
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  CHECKPOINT_DISABLE: '1',
  PRISMA_SCHEMA_ENGINE_BINARY: fileURLToPath(import.meta.url),
};
