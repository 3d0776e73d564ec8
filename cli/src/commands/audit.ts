import { auditStep, type AuditStep } from '../audit.ts';
import { withPlatform } from './with-stores.ts';

const PROGRESS_MS = 10_000;

export const audit = ({ repair = false }: { repair?: boolean }): Promise<void> =>
  withPlatform(async (platform) => {
    let [accounts, found] = [0, 0];
    let saidAt = performance.now();
    for (let after: bigint | null = 0n; after !== null;) {
      const step: AuditStep = await auditStep(platform, after, 200, repair);
      for (const { kind, userId, detail } of step.differences)
        console.log(`${kind} of u${userId}: ${detail}`);
      accounts += step.accounts;
      found += step.differences.length;
      after = step.last;
      if (performance.now() > saidAt + PROGRESS_MS) {
        console.error(`${accounts.toLocaleString('en')} accounts so far`);
        saidAt = performance.now();
      }
    }
    const ending = found === 0 ? '' : repair ? ', all mended' : '; `fanline audit --repair` mends them';
    console.log(`Checked ${accounts.toLocaleString('en')} accounts. Differences: ${found}${ending}.`);
    if (found > 0 && !repair) process.exitCode = 1;
  });
