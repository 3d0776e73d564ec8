import { auditEveryone } from '../audit.ts';
import { withPlatform } from './with-stores.ts';

const PROGRESS_MS = 10_000;

export const audit = ({ repair = false }: { repair?: boolean }): Promise<void> =>
  withPlatform(async (platform) => {
    let [accounts, spaces, found] = [0, 0, 0];
    let saidAt = performance.now();
    for await (const run of auditEveryone(platform, repair)) {
      for (const { kind, userId, detail } of run.differences)
        console.log(`${kind} of ${run.spaceIds.includes(userId) ? 's' : 'u'}${userId}: ${detail}`);
      spaces += run.spaceIds.length;
      accounts += run.accounts;
      found += run.differences.length;
      if (performance.now() > saidAt + PROGRESS_MS) {
        console.error(`${accounts.toLocaleString('en')} accounts so far`);
        saidAt = performance.now();
      }
    }
    const ending = found === 0 ? '' : repair ? ', all mended' : '; `fanline audit --repair` mends them';
    const andSpaces = spaces > 0 ? ` and ${spaces.toLocaleString('en')} spaces` : '';
    console.log(
      `Checked ${accounts.toLocaleString('en')} accounts${andSpaces}. Differences: ${found}${ending}.`,
    );
    if (found > 0 && !repair) process.exitCode = 1;
  });
