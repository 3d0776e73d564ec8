import { Worker } from 'node:worker_threads';
import { TEST_COMMANDS } from '../files.ts';
import type { TestCommands } from './test-commands.ts';

interface TestThread {
  call: <Name extends keyof TestCommands>(
    name: Name,
    ...input: Parameters<TestCommands[Name]>
  ) => Promise<Awaited<ReturnType<TestCommands[Name]>>>;
  end: () => Promise<unknown>;
}

/**
 * A thread has globals of its own. Those of the test may be jsdom's, happy-dom's or fake timers, with which tokens cannot
 * be signed nor servers started. Messages are JSON, so that an answer is made of the test's own objects.
 */
export function startThread(): TestThread {
  const worker = new Worker(TEST_COMMANDS, { execArgv: [] });
  const waiting = new Map<number, { resolve: (value: never) => void; reject: (error: Error) => void }>();
  let lastId = 0;
  let ending: Error | undefined;
  function failAll(error: Error): void {
    ending ??= error;
    for (const { reject } of waiting.values()) reject(ending);
  }
  worker.on('error', failAll);
  worker.on('exit', () => failAll(new Error('This Fanline has stopped')));
  worker.on('message', (text: string) => {
    const { id, value, error } = JSON.parse(text) as {
      id: number;
      value: never;
      error?: { message: string };
    };
    if (error) waiting.get(id)?.reject(Object.assign(new Error(error.message), error));
    else waiting.get(id)?.resolve(value);
    waiting.delete(id);
  });
  return {
    call: (name, ...[input]) =>
      new Promise((resolve, reject) => {
        if (ending) throw ending;
        waiting.set(++lastId, { resolve, reject });
        worker.postMessage(JSON.stringify({ id: lastId, name, input }));
      }),
    end: () => worker.terminate(),
  };
}
