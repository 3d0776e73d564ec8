// Runs the manual's commands as they are written.
import { readFileSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { execa } from 'execa';
import { beside, findProgram } from '../../cli/src/local/programs.ts';
import { PACKED_COMMAND } from './packed-command.ts';

/** The shell examples of a page, from a heading on. */
export const commandsIn = (page, heading = '#') => {
  const text = readFileSync(page, 'utf8');
  return [...text.slice(text.indexOf(heading)).matchAll(/```sh\n([^]*?)```/g)].map(([, block]) => block);
};

const FANLINE = `set -eo pipefail; fanline() { "${process.execPath}" "${PACKED_COMMAND}" "$@"; }; npx() { "$@"; }`;

/** Runs a script with `fanline` and the programs of the tests' own Postgres at hand. */
export async function runScript(script, { cwd, env } = {}) {
  const psql = beside(await findProgram('Postgres', console.log), 'psql');
  const PATH = [dirname(psql.path), process.env.PATH].join(delimiter);
  return execa('bash', ['-c', `${FANLINE}\n${script}`], { cwd, env: { ...env, ...psql.env, PATH } });
}

/** The operations of a guide, each with the sender that the comment above it names, and with its own name. */
export const stepsIn = (page) => [
  ...readFileSync(page, 'utf8').matchAll(/^# (\w+)\n((?:query|mutation) (\w+)[^]*?)\n(?:\n|```)/gm),
];
