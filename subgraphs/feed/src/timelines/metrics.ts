import { oncePer, type Platform } from '@fanline/platform';
import { Counter, Histogram } from 'prom-client';

export const timelineMetrics = oncePer(({ metrics }: Platform) => {
  const registers = [metrics];
  return {
    fills: new Counter({
      name: 'fanline_timeline_fills_total',
      help: 'Timeline fills that finished or lost their claim.',
      labelNames: ['result'],
      registers,
    }),
    deliveries: new Counter({
      name: 'fanline_posts_delivered_total',
      help: 'Posts that were pushed, pulled for the size of their author, or pulled because their lane was late.',
      labelNames: ['way'],
      registers,
    }),
    writes: new Histogram({
      name: 'fanline_timeline_writes_per_post',
      help: 'Timelines that took a pushed post.',
      buckets: [0, 10, 100, 1000, 10_000],
      registers,
    }),
  };
});
