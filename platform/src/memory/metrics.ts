import { Counter, Gauge, type Registry } from 'prom-client';
import type { Memory } from './memory.ts';

export function watchMemory(memory: Memory, registry: Registry): void {
  registry.registerMetric(
    new Gauge({
      name: 'fanline_memory_bytes',
      help: 'An estimate of the shared rows that this process keeps.',
      registers: [],
      collect() {
        this.set(memory.bytes);
      },
    }),
  );
  registry.registerMetric(
    new Counter({
      name: 'fanline_memory_rows_total',
      help: 'Shared rows that queries asked for, by whether they were found in memory or loaded.',
      labelNames: ['result'],
      registers: [],
      collect() {
        this.reset();
        this.inc({ result: 'found' }, memory.asked - memory.loaded);
        this.inc({ result: 'loaded' }, memory.loaded);
      },
    }),
  );
}
