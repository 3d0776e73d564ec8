import { execa } from 'execa';
import { expect } from 'vitest';
import { SERVICE_KEY } from '../support/app.ts';
import { until } from '../support/launch.ts';

/** Runs the subgraph in a folder. Returns once the gateway has its field of Query, with the function that stops it. */
export async function startExample(app, folder, field, env) {
  const child = execa(process.execPath, ['--import', 'tsx', `${folder}/main.ts`], {
    env: { FANLINE_URL: app.url, SERVICE_KEY, ...env },
    stderr: 'inherit',
    reject: false,
  });
  await until(async () => {
    expect(child.exitCode).toBeNull();
    const { fields } = (await app.signedOut.ask('{ __type(name: "Query") { fields { name } } }')).__type;
    return fields.some((it) => it.name === field);
  });
  return async () => {
    child.kill('SIGKILL');
    await child;
  };
}
