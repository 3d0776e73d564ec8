import { abilities } from '../moderation/abilities.ts';
import { checking } from '../moderation/checking.ts';
import { queue } from '../moderation/queue.ts';
import { loadReported } from '../moderation/reported-data.ts';
import { reporting } from '../moderation/reporting.ts';
import { telling } from '../moderation/telling.ts';
import type { Scene } from '../scene.ts';

export async function moderation(scene: Scene): Promise<void> {
  await abilities(scene);
  await checking(scene);
  const reported = await loadReported(scene);
  // The last one leaves work undone, which would go on in later parts.
  try {
    for (const measure of [queue, reporting, telling]) await measure(scene, reported);
  } finally {
    await reported.fanline.stop();
  }
}
