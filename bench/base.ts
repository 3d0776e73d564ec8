// The base data, which is loaded once and serves most parts.
import { deepStrictEqual } from 'node:assert';
import { ranks } from './data.ts';
import { followsSite } from './parts/import.ts';
import { edgesOf, withoutIds } from './real-page.ts';
import { addRichPosts } from './rich-data.ts';
import { pick, warm, type Scene, type Side } from './scene.ts';
import type { Site } from './site.ts';

async function serve(site: Site, accounts: number): Promise<Side> {
  const [fanline, tokens] = await Promise.all([site.fanline(), site.tokens(ranks(accounts))]);
  await site.drain();
  await warm(fanline, tokens);
  return { site, fanline, tokens };
}

/** An earlier checkout gets the same data in a database of its own, and must give the same pages. */
export async function loadScene(
  setting: Pick<Scene, 'rig' | 'report' | 'size'>,
  checkout?: string,
): Promise<Scene> {
  const { rig, size } = setting;
  const loadOurs = async (): Promise<Side & Pick<Scene, 'graph' | 'spare'>> => {
    const { site } = await followsSite(rig, 'base', size.accounts);
    const graph = await rig.site('graph', undefined, 'base');
    await addRichPosts(site, size.accounts);
    return {
      graph,
      spare: await rig.site('spare', undefined, 'base'),
      ...(await serve(site, size.accounts)),
    };
  };
  const loadEarlier = async (): Promise<Side> => {
    const { site } = await followsSite(rig, 'earlier', size.accounts, checkout);
    await addRichPosts(site, size.accounts);
    return serve(site, size.accounts);
  };
  const [ours, earlier] = await Promise.all([loadOurs(), checkout ? loadEarlier() : undefined]);
  const pageOf = async ({ fanline, tokens }: Side, turn: number): Promise<unknown> =>
    withoutIds(await edgesOf(fanline, pick(tokens, turn)));
  if (earlier)
    for (let turn = 0; turn < 100; turn++)
      deepStrictEqual(await pageOf(ours, turn), await pageOf(earlier, turn));
  return { ...setting, ...ours, earlier };
}
