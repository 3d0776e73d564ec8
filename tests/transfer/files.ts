import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { importFiles } from '../../cli/src/transfer/import.ts';

/** A folder with these files, until the end of the current test. */
export async function folderWith(files = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'fanline transfer '));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  return folder;
}

export async function contentsOf(folder) {
  const names = await readdir(folder);
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await readFile(join(folder, name), 'utf8')])),
  );
}

/** Imports the content in this process. Returns the tally, or the error's message, with what was printed. */
export async function load(app, kind, content, { name = 'file', ...options } = {}) {
  const path = join(await folderWith({ [name]: content }), name);
  const printed = [];
  const spy = vi
    .spyOn(console, 'error')
    .mockImplementation((line) => printed.push(line.replace(`${path}: `, '')));
  try {
    return { tally: (await importFiles(app.config, [{ kind, path }], options))[kind], printed };
  } catch (error) {
    return { error: error.message.replace(`${path}: `, ''), printed };
  } finally {
    spy.mockRestore();
  }
}

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** Imports the good rows, and gives what was printed about the bad ones. */
export async function faultsIn(app, kind, content, options = {}) {
  const { error, printed } = await load(app, kind, content, { skipInvalid: true, ...options });
  if (error) throw new Error(error);
  return printed.filter((line) => line.startsWith('line'));
}

export const spaceOf = async (app, key, fields = 'id') =>
  (await app.staff.ask(`{ space(key: "${key}") { ${fields} } }`)).space;
