import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { SECRET } from '../support/activity.ts';

/** Runs `examples/NAME`, which takes Fanline's signed requests, until the test ends. */
export async function startBackend(name) {
  const port = await freePort();
  const child = execa(process.execPath, ['--import', 'tsx', `examples/${name}/main.ts`], {
    env: { [`${name.toUpperCase()}_PORT`]: String(port), WEBHOOK_SECRET: SECRET },
    reject: false,
  });
  onTestFinished(() => (child.kill('SIGKILL'), child.then(() => {})));
  let printed = '';
  child.stdout.on('data', (text) => (printed += text));
  await expect.poll(() => printed).toContain('Listening');
  return { url: `http://127.0.0.1:${port}/`, printed: () => printed };
}
