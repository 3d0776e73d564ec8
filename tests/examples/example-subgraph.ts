import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect } from 'vitest';
import { SERVICE_KEY } from '../support/app.ts';
import { until } from '../support/launch.ts';

/** Runs `examples/NAME`. Returns once the gateway has its field of Post, with the function that stops it. */
export async function startExample(app, name, port, field) {
  const main = fileURLToPath(new URL(`../../examples/${name}/main.ts`, import.meta.url));
  const child = execa(process.execPath, ['--import', 'tsx', main], {
    env: { FANLINE_URL: app.url, SERVICE_KEY, [`${name.toUpperCase()}_PORT`]: String(port) },
    stderr: 'inherit',
    reject: false,
  });
  await until(async () => {
    expect(child.exitCode).toBeNull();
    const { fields } = (await app.signedOut.ask('{ __type(name: "Post") { fields { name } } }')).__type;
    return fields.some((it) => it.name === field);
  });
  return async () => {
    child.kill('SIGKILL');
    await child;
  };
}
