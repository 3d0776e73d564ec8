import { Claim, openPlatform, UsageError, type Runtime } from '@fanline/platform';
import { fault, type Finding } from './finding.ts';

/** A store that is not set or does not answer has a line of its own. */
export async function checkPrefix(runtime: Runtime): Promise<Finding[]> {
  const platform = await openPlatform(runtime).catch(() => null);
  if (!platform) return [];
  return new Claim(platform)
    .check()
    .then(
      () => [],
      (error: unknown) => (error instanceof UsageError ? [fault(error.message)] : []),
    )
    .finally(() => platform.close());
}
