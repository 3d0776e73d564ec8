import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { SECRET } from '../support/activity.ts';

/** Runs `examples/NAME`, which takes Fanline's signed requests. Gives the function that ends it. */
export async function launchBackend(name, port, env = {}) {
  const child = execa(process.execPath, ['--import', 'tsx', `examples/${name}/main.ts`], {
    env: { [`${name.toUpperCase()}_PORT`]: String(port), WEBHOOK_SECRET: SECRET, ...env },
    reject: false,
    all: true,
  });
  const stop = () => (child.kill('SIGKILL'), child.then(() => {}));
  let printed = '';
  child.all.on('data', (text) => (printed += text));
  try {
    await expect.poll(() => printed).toContain('Listening');
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}

/** The same, until the test ends. */
export async function startBackend(name) {
  const port = await freePort();
  onTestFinished(await launchBackend(name, port));
  return { url: `http://127.0.0.1:${port}/` };
}
