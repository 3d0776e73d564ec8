import { Readable } from 'node:stream';
import { format } from 'node:util';
import pLimit from 'p-limit';
import { vi } from 'vitest';
import { run } from '../../cli/src/program.ts';
import { environmentWith } from './launch.ts';

/** A command takes over the environment and the console. */
const oneAtATime = pLimit(1);

/**
 * As `fanline` in launch.ts, but in the test's process, which saves over a second. Use that one for a command that serves, is
 * killed, waits for another command, or has a mistake in its flags.
 */
export const fanlineHere = (args, settings, { input = '' } = {}) =>
  oneAtATime(async () => {
    const [ownEnvironment, stdout, stderr] = [process.env, [], []];
    const into =
      (lines) =>
      (...values) =>
        lines.push(format(...values));
    const spies = [
      vi.spyOn(console, 'log').mockImplementation(into(stdout)),
      vi.spyOn(console, 'error').mockImplementation(into(stderr)),
      vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([Buffer.from(input)])),
    ];
    process.env = environmentWith(settings);
    try {
      await run(args);
      return { exitCode: process.exitCode ?? 0, stdout: stdout.join('\n'), stderr: stderr.join('\n') };
    } finally {
      process.env = ownEnvironment;
      process.exitCode = undefined;
      for (const spy of spies) spy.mockRestore();
    }
  });
