// Tells every process something, best effort. A message is words with spaces between them. Each process numbers its
// messages, so that those who hear them can tell when one is lost.
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { oncePer } from '../process/once-per.ts';
import type { Platform } from '../platform.ts';

const REPEAT_MS = 5000;

export interface Broadcast {
  send(platform: Platform, words: string[]): void;
  /** `isAfterGap` says that this process has missed an earlier message. A process has one listener for a topic. */
  listen(platform: Platform, take: (words: string[], isAfterGap: boolean) => void): void;
}

export function defineBroadcast(topic: string): Broadcast {
  // A sender also repeats its last number alone, since the lost message may be the last for a long time.
  const senderOf = oncePer(({ bus, db }: Platform) => {
    const sender = { name: `${Date.now()}-${randomUUID()}`, sent: 0 };
    const repeating = setInterval(
      () => (db.isClosed ? clearInterval(repeating) : bus.broadcast(topic, `#${sender.name}_${sender.sent}`)),
      REPEAT_MS,
    ).unref();
    return sender;
  });

  return {
    send(platform, words) {
      if (words.length === 0) return;
      const sender = senderOf(platform);
      platform.bus.broadcast(topic, [`#${sender.name}_${++sender.sent}`, ...words].join(' '));
    },
    listen({ bus }, take) {
      const lastHeard = new LRUCache<string, number>({ max: 10_000 });
      const listeningSince = Date.now();
      bus.listen(topic, (message) => {
        const [, sender = '', startedAt, number] = /^#((\d+)-[\w-]+)_(\d+)/.exec(message) ?? [];
        const words = message.split(' ').slice(1);
        // The earlier messages of a process that began before this one were never meant for it.
        const last = lastHeard.get(sender) ?? (Number(startedAt) > listeningSince ? 0 : undefined);
        lastHeard.set(sender, Number(number));
        take(words, last !== undefined && Number(number) !== last + Number(words.length > 0));
      });
    },
  };
}
