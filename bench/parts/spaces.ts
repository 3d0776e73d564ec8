import type { Scene } from '../scene.ts';
import { byKey } from '../spaces/by-key.ts';
import { withoutRoutes, withRoutes } from '../spaces/home.ts';
import { loadLarge } from '../spaces/large-data.ts';
import { pages } from '../spaces/pages.ts';
import { posting } from '../spaces/posting.ts';

export async function spaces(scene: Scene): Promise<void> {
  await withoutRoutes(scene);
  await withRoutes(scene);
  const large = await loadLarge(scene);
  for (const measure of [pages, byKey, posting]) await measure(scene, large);
  await large.fanline.stop();
}
