import { measureCosts, planThresholds, readAuthors } from '@fanline/feed';
import { UsageError } from '@fanline/platform';
import { withPlatform } from './with-stores.ts';

const whole = (number: number, width: number): string =>
  Math.round(number).toLocaleString('en').padStart(width);

export const tune = ({ readsPerPost }: { readsPerPost: number }): Promise<void> =>
  withPlatform(async (platform) => {
    const authors = await readAuthors(platform);
    if (authors.length === 0) throw new UsageError('There are no follows to measure yet; import some first');
    const costs = await measureCosts(platform, authors);
    const { plans, best } = planThresholds(authors, costs, readsPerPost, platform.config.FANOUT_THRESHOLD);
    console.log(
      `Measured: ${costs.pushMicros.toFixed(2)} µs for each follower pushed to, ${costs.pullMicros.toFixed(2)} µs for each author pulled in a read.`,
    );
    console.log(`Work for one post and its ${readsPerPost} feed reads, in µs:\n`);
    console.log(' threshold  pulled accounts     pushing     pulling       total  largest fan-out, ms');
    for (const { threshold, pulled, push, pull, largestMs } of plans) {
      console.log(
        `${whole(threshold, 10)}${whole(pulled, 17)}${whole(push, 12)}${whole(pull, 12)}${whole(push + pull, 12)}${whole(largestMs, 21)}`,
      );
    }
    console.log(`\nRecommended: FANOUT_THRESHOLD=${best} (now ${platform.config.FANOUT_THRESHOLD}).`);
    console.log(
      'It is the lowest threshold within 10% of the least total work, among those whose largest fan-out is under a second.',
    );
  });
