// What moving an app costs: reactions, catching up with --sync, JSON arrays, and a small import into a live site.
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { cpuMs } from '../cpu.ts';
import { FOLLOWS_EACH, followsOf, MONTH_MS, POSTS_EACH, TEXT } from '../data.ts';
import { warm, type Scene } from '../scene.ts';
import { generatedSite, millions, timeCopy, timeImport } from './import.ts';

/** Each generator below gives its file's lines, and when `isLater` the same with one row in a hundred changed. */
type Lines = (accounts: number, isLater: boolean) => Generator<string>;

const isChanged = (row: number, isLater: boolean): boolean => isLater && row % 100 === 7;
const START = Date.now() - MONTH_MS;

/** A changed pair is one that ends and one that starts. Nobody is followed by an account past the last. */
const follows: Lines = function* (accounts, isLater) {
  for (const [follower, followed] of followsOf(accounts))
    yield followed
      .map((other, index) => `${follower},${isChanged(index, isLater) ? accounts + other : other}\n`)
      .join('');
};

/** A quarter are replies. Of the changed posts, half are edited and half deleted. */
const posts: Lines = function* (accounts, isLater) {
  yield 'id,author,created_at,text,reply_to\n';
  for (let id = 0; id < accounts * POSTS_EACH; id++) {
    const edit = isChanged(id, isLater) ? 'Edited. ' : '';
    if (edit && id % 200 === 7) continue;
    yield `${id},${(id * 7919) % accounts},${START + id * 1000},"${edit}${TEXT}",${id % 4 === 3 ? id - 1 : ''}\n`;
  }
};

/** The posts that one account likes: as many as it has follows, and as skewed. None is ever deleted. */
const likedBy = (user: number, followed: number[]): number[] =>
  followed.map((other) => other * POSTS_EACH + (user % (POSTS_EACH / 4)) * 4);

const reactions: Lines = function* (accounts, isLater) {
  yield 'user,post,created_at\n';
  for (const [user, followed] of followsOf(accounts))
    yield likedBy(user, followed)
      .map((post, index) => `${user},${isChanged(index, isLater) ? post + 1 : post},${START + post * 1000}\n`)
      .join('');
};

async function save({ rig }: Scene, name: string, lines: Iterable<string>): Promise<string> {
  const path = join(rig.root, name);
  await pipeline(lines, createWriteStream(path));
  return path;
}

export async function move(scene: Scene): Promise<void> {
  const { rig, report, size } = scene;
  const site = await rig.site('move');
  const first: Record<string, number> = {};
  const files = Object.entries({ follows, posts, reactions });
  for (const [kind, lines] of files)
    first[kind] = (
      await timeImport(site, kind, await save(scene, kind, lines(size.accounts, false)))
    ).seconds;

  function* rows(): Generator<string> {
    for (const [user, followed] of followsOf(size.accounts))
      yield likedBy(user, followed)
        .map((post) => `${user}\t${(post * 7919) % size.accounts}\t${post}\tlike\t2020-01-01\t1\t1\n`)
        .join('');
  }
  const columns = '(user_id, author_id, post_id, kind, since, version, state)';
  const copied = await timeCopy(rig, 'bare_marks', rows(), [`marks ${columns}`, `markers ${columns}`]);
  const many = millions(size.accounts, 'reactions');
  report.within(`Importing ${many}, beside a bare COPY`, 's', first.reactions ?? NaN, copied, 3);

  for (const [kind, lines] of files) {
    const { seconds } = await timeImport(
      site,
      kind,
      await save(scene, kind, lines(size.accounts, true)),
      '--sync',
    );
    report.noDearer(
      `\`--sync\` of ${kind} with 1% changed, beside their first import`,
      's',
      seconds,
      first[kind] ?? NaN,
    );
  }
}

export async function jsonArrays(scene: Scene): Promise<void> {
  const { rig, report, size } = scene;
  const peakOf = async (accounts: number): Promise<number> => {
    function* array(): Generator<string> {
      for (const [follower, followed] of followsOf(accounts))
        yield (
          (follower === 0 ? '[' : ',') +
          followed.map((followee) => JSON.stringify({ follower, followee })).join()
        );
      yield ']';
    }
    const site = await rig.site(`array_${accounts}`);
    return (await timeImport(site, 'follows', await save(scene, 'array.json', array()))).peakMb;
  };
  const accounts = Math.max(size.accounts / 2, 2 * FOLLOWS_EACH);
  const [base, large] = [await peakOf(accounts), await peakOf(10 * accounts)];
  report.add(
    `Memory for one JSON array of ${millions(10 * accounts)}, beside a tenth of them`,
    '# against # MB',
    [large, base],
  );
}

/** Every reader reads once after each import. Up to the limit in `timelines/imported.ts`, no timeline is dropped. */
export async function smallImports({ rig, report, size, tokens }: Scene): Promise<void> {
  const { site } = await generatedSite(rig, 'small_imports', size.accounts);
  const server = await site.fanline();
  async function pageCost(): Promise<number> {
    const before = cpuMs(server.pids);
    await warm(server, tokens);
    return (cpuMs(server.pids) - before) / tokens.length;
  }
  await warm(server, tokens);
  const usual = await pageCost();
  for (const authors of [100, 1000, 1001].filter((count) => count < size.accounts)) {
    const posts = Array.from({ length: authors }, (_, index) => ({
      author: String(size.accounts - 1 - index),
      created_at: Date.now(),
      text: `${TEXT} ${authors}`,
    }));
    await site.import({ posts });
    const work = `The next feed page after importing new posts of ${authors.toLocaleString('en')} authors, beside a usual one`;
    const cost = await pageCost();
    report.add(work, '# against # CPU ms: #×', [cost, usual, cost / usual]);
  }
  await server.stop();
}
