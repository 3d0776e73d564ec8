// Searches among many posts beside a tenth of them, and what the index adds to writing a post.
import { ID_TIME_SHIFT, pause, withConnection } from '@fanline/platform';
import { termsOf, type Post } from '@fanline/posts';
import { seededRandom, skewedPicker } from '../../cli/src/demo/random.ts';
import { copyInto } from '../../cli/src/transfer/copy.ts';
import { besideEarlier } from '../compare.ts';
import { FOLLOWS_EACH, ranks } from '../data.ts';
import { percentile, secondsOf, send } from '../load.ts';
import { pageOf, POST, requireFullPage } from '../real-page.ts';
import { pick, warmUp, type Scene, type Side } from '../scene.ts';
import type { Site } from '../site.ts';
import type { Contender } from '../turns.ts';
import { bytesEach, posting } from './writes.ts';

const BATCH = 2000;
const YEAR_MS = 365 * 86_400_000;
const [WORDS, JAPANESE_WORDS] = [100_000, 5000];

const word = (rank: number): string => `w${rank.toString(36)}`;
/** Two of 2,000 ideographs, and a kana. */
const japaneseWord = (rank: number): string =>
  String.fromCodePoint(0x4e00 + (rank % 2000), 0x4e00 + ((rank * 7) % 1999), 0x3042 + (rank % 40));

/** A text has 15 words, each drawn with a chance that falls as 1/rank. One text in ten is Japanese, with no spaces. */
function textMaker(seed: number): () => string {
  const random = seededRandom(seed);
  const [rank, japaneseRank] = [skewedPicker(WORDS, random), skewedPicker(JAPANESE_WORDS, random)];
  return () =>
    random() < 0.1
      ? `${Array.from({ length: 15 }, () => japaneseWord(japaneseRank())).join('')}。`
      : `${Array.from({ length: 15 }, () => word(rank())).join(' ')}.`;
}

/** Each turn has another text, so that few of the posts are in the server's memory. */
const SEARCHES: Record<string, (turn: number) => string> = {
  'a common word': (turn) => word(turn % 100),
  'a rare word': (turn) => word(WORDS - 1 - (turn % (WORDS / 2))),
  'two words': (turn) => `${word(turn % 100)} ${word(100 + (turn % 1999))}`,
  'a Japanese word': (turn) => japaneseWord(turn % JAPANESE_WORDS),
};

function postingWords(side: Side): Contender {
  const [text, query] = [
    textMaker(2),
    'mutation ($text: String!) { createPost(input: { text: $text }) { post { id } } }',
  ];
  const small = side.tokens.slice(side.tokens.length / 2);
  return {
    ...posting(side),
    operation: (turn) =>
      send(side.fanline.port, pick(small, turn), JSON.stringify({ query, variables: { text: text() } })),
  };
}

/** What `termsOf` reads of a plain post by a public account. */
const PLAIN = {
  kind: 'post',
  audience: 0,
  moderation: 0,
  isExpired: false,
  deletedAt: null,
  replyToId: null,
  repostId: null,
  mediaIds: [],
  attachments: null,
  poll: null,
  spaceIds: [],
  author: { isPrivate: false, limited: false },
};

/** An import would take several times as long. So the rows are copied in, spread evenly over a year, and the index is built last. */
async function addPosts(site: Site, count: number): Promise<void> {
  const authors = await site.sql<{ id: bigint }>('SELECT id FROM users');
  const [text, start] = [textMaker(1), Date.now() - YEAR_MS];
  const [index] = await site.sql<{ sql: string }>(
    `SELECT pg_get_indexdef('post_terms_by_term'::regclass) AS sql`,
  );
  await site.sql('DROP INDEX post_terms_by_term');
  await withConnection(site.config, async (client) => {
    let copied: Promise<unknown> = Promise.resolve();
    for (let from = 0; from < count; from += BATCH) {
      const posts = Array.from({ length: BATCH }, (_item, at) => {
        const id = BigInt(Math.floor(start + ((from + at) * YEAR_MS) / count)) << ID_TIME_SHIFT;
        return { id, authorId: pick(authors, from + at).id, text: text(), ...PLAIN } as object as Post;
      });
      const rows = posts.map(({ authorId, id, text: words }) => [authorId, id, words]);
      const terms = posts.map((post) => [post.authorId, post.id, 0, `{${termsOf(post)?.join()}}`]);
      await copied;
      await copyInto(client, 'post_terms', [terms]);
      copied = copyInto(client, 'posts (author_id, id, text)', [rows]);
      // Postgres stores these while the next batch is made.
      await pause(5);
    }
    await copied;
  });
  for (const sql of [String(index?.sql), 'VACUUM ANALYZE']) await site.sql(sql);
}

async function sideWith({ rig, size }: Scene, count: number): Promise<Side> {
  const [site, subjects] = [await rig.site(`search_${count}`), ranks(size.accounts)];
  await site.import({ users: subjects.map((subject) => ({ subject })) });
  await addPosts(site, count);
  const side = { site, fanline: await site.fanline(), tokens: await site.tokens(subjects.slice(0, 500)) };
  // New rows wait in a list that every search reads, and these fill about half of it.
  await warmUp([postingWords(side)], 120);
  await site.drain();
  return side;
}

const QUERY = `query ($text: String!) { searchPosts(text: $text) ${pageOf(`node ${POST}`)} }`;

const searching = (
  { fanline: { port, pids }, tokens }: Side,
  textOf: (turn: number) => string,
): Contender => ({
  pids,
  operation: (turn) =>
    send(port, pick(tokens, turn), JSON.stringify({ query: QUERY, variables: { text: textOf(turn) } })),
});

async function searches(scene: Scene): Promise<void> {
  const { report, size } = scene;
  const count = size.accounts * FOLLOWS_EACH;
  const sides = [await sideWith(scene, count), await sideWith(scene, count / 10)] as const;
  report.add('The index of searches', '# bytes a post', [await bytesEach(sides[0].site, 'post_terms')]);
  for (const side of sides) await requireFullPage(searching(side, word));
  const warming = sides.map((side) => ({ ...searching(side, (turn) => word(2100 + turn)), atOnce: 2 }));
  await warmUp(warming, 5 * size.samples);
  for (const [name, textOf] of Object.entries(SEARCHES)) {
    const runs = sides.map((side) => ({ ...searching(side, textOf), times: [] as number[] }));
    for (let turn = 0; turn < 2 * size.samples; turn++)
      for (const { operation, times } of runs)
        times.push(1000 * (await secondsOf(() => operation(turn * 13))));
    const [many = NaN, few = NaN] = runs.map(({ times }) => percentile(times, 0.95));
    report.add(
      `A search for ${name} among ${count.toLocaleString('en')} posts, beside a tenth of them`,
      'p95 # against # ms: #×',
      [many, few, many / few],
      { words: 'under 50 ms, and within 2×', isMet: many < 50 && many <= 2 * few },
    );
  }
  for (const { fanline } of sides) await fanline.stop();
}

export async function search(scene: Scene): Promise<void> {
  const { ours, earlier } = await besideEarlier(scene, postingWords);
  const work = '`createPost` of 15 words, with its background work';
  if (earlier)
    scene.report.within(`${work}, beside the earlier commit`, 'CPU ms', ours.cpuMs, earlier.cpuMs, 1.4);
  else scene.report.add(work, '# CPU ms', [ours.cpuMs]);
  await searches(scene);
}
