import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A built checkout of release 2. npm runs a script in the package's folder, wherever it was called from. */
export const OLD_CHECKOUT = resolve(
  process.env.INIT_CWD ?? '.',
  process.env.PREVIOUS_RELEASE ?? '../release-2',
);
export const OLD_COMMAND = join(OLD_CHECKOUT, 'cli/bin/fanline.js');

if (!existsSync(join(OLD_CHECKOUT, 'cli/dist/main.js')))
  throw new Error(`${OLD_CHECKOUT} is not a built checkout of release 2; name one in PREVIOUS_RELEASE`);
