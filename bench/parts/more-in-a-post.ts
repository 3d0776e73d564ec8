// Attachments, polls and expiry. Each changes a copy of the base data, and is compared with the same work without it.
import { cpuMs } from '../cpu.ts';
import { send } from '../load.ts';
import { REAL_PAGE, requireFullPage } from '../real-page.ts';
import { asking, pick, warm, warmUp, type Scene, type Side } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';

const POLL = JSON.stringify({
  options: ['Before breakfast', 'At lunch', 'After work', 'Never'],
  closesAt: '2099-01-01T00:00:00.000Z',
  isMultiple: false,
});
const DETAILS = { type: 'image/webp', width: 1600, height: 1200, alt: 'A path beside a river, in the fog' };

const RICH_PAGE = REAL_PAGE.replace(
  'myReactions',
  `attachments { url type width height alt } poll { options { text voteCount } voterCount myVotes isClosed } myReactions`,
);

/** A condition that one in so many posts meets. */
const oneIn = (count: number, id = 'id'): string => `hashint8(${id}) % ${count} = 0`;

const JOURNAL = 'INSERT INTO journal DEFAULT VALUES';

async function copyOfBase({ rig, tokens }: Scene, name: string): Promise<Side> {
  const site = await rig.site(name, undefined, 'spare');
  return { site, fanline: await site.fanline(), tokens };
}

async function comparePages(
  scene: Scene,
  side: Side,
  page: string,
): Promise<[changed: number, plain: number]> {
  const readers = scene.tokens.slice(0, scene.size.accounts / 5);
  const contenders = {
    changed: asking(side.fanline, readers, page),
    plain: asking(scene.fanline, readers, REAL_PAGE),
  };
  await requireFullPage(contenders.changed);
  await warmUp(Object.values(contenders));
  const { changed, plain } = await inTurns(contenders, scene.size.seconds / 3, 9);
  return [changed.cpuMs, plain.cpuMs];
}

/** Whoever has reacted to a post with a poll has voted too. */
async function addPolls({ site }: Side): Promise<void> {
  await site.sql(`UPDATE posts SET poll = '${POLL}', media_ids = ARRAY[id || '-a.webp', id || '-b.webp'], attachments = json_build_array(
      jsonb_build_object('mediaId', id || '-a.webp') || '${JSON.stringify(DETAILS)}', jsonb_build_object('mediaId', id || '-b.webp') || '${JSON.stringify(DETAILS)}')
    WHERE repost_id IS NULL AND ${oneIn(5)}`);
  const votes = await site.sql<
    Record<string, unknown>
  >(`SELECT subject AS user, 'p' || post_id || '_' || author_id AS post, subject::int % 4 AS options
    FROM marks JOIN users ON users.id = user_id WHERE kind = 'like' AND ${oneIn(5, 'post_id')}`);
  await site.import({ votes });
  await site.sql('VACUUM ANALYZE');
}

/** Every account acts on one post, and then on the next. */
async function voting({ report, size }: Scene, { site, fanline, tokens }: Side): Promise<void> {
  const polls = await site.sql<{ id: string }>(`SELECT 'p' || id || '_' || author_id AS id FROM posts
    WHERE poll IS NOT NULL AND reply_to_id IS NULL ORDER BY posts.id LIMIT 200`);
  // Otherwise the side that goes first would verify each account's token for the other.
  await warm(fanline, tokens);
  const acting = (field: string, firstPost: number): Contender => ({
    pids: fanline.pids,
    operation(turn) {
      const query = `mutation ($id: ID!) { ${field.replace('OPTION', String(turn % 4))} { post { id } } }`;
      const variables = polls[firstPost + Math.floor(turn / tokens.length)];
      return send(fanline.port, pick(tokens, turn), JSON.stringify({ query, variables }));
    },
    settle: () => site.drain(),
  });
  const { vote, react } = await inTurns(
    { vote: acting('vote(postId: $id, options: [OPTION])', 0), react: acting('react(postId: $id)', 100) },
    size.seconds,
  );
  const work = `\`vote\` with its background work, ${size.accounts.toLocaleString('en')} accounts in one poll, beside \`react\``;
  report.noDearer(work, 'CPU ms', vote.cpuMs, react.cpuMs);
}

async function polls(scene: Scene): Promise<void> {
  const side = await copyOfBase(scene, 'polls');
  await addPolls(side);
  const work = 'The real page with two attachments and a poll on every fifth post, beside it without';
  scene.report.within(work, 'CPU ms', ...(await comparePages(scene, side, RICH_PAGE)), 1.2);
  await voting(scene, side);
  await side.fanline.stop();
}

/** It leaves the rows as the workers would. The timelines were filled before, so each reader's first page finds theirs stale. */
async function expiry(scene: Scene): Promise<void> {
  const { report, tokens } = scene;
  const side = await copyOfBase(scene, 'expiry');
  const { site, fanline } = side;
  await warm(fanline, tokens, REAL_PAGE);
  const expire = `UPDATE posts SET expires_at = CASE WHEN repost_id IS NULL THEN now() END, is_expired = true
    WHERE NOT ${oneIn(10, 'coalesce(repost_id, id)')}`;
  for (const sql of [expire, JOURNAL, 'VACUUM ANALYZE']) await site.sql(sql);
  const [changed, plain] = await comparePages(scene, side, REAL_PAGE);
  report.within(
    'The real page after nine in ten posts have expired, beside it before',
    'CPU ms',
    changed,
    plain,
    3,
  );
  const [others, before] = [tokens.slice(tokens.length / 5), cpuMs(fanline.pids)];
  await warm(fanline, others, REAL_PAGE);
  const first = (cpuMs(fanline.pids) - before) / others.length;
  report.within("The same, for a reader's first page afterwards", 'CPU ms', first, plain, 3);
  await fanline.stop();
}

export async function moreInAPost(scene: Scene): Promise<void> {
  await polls(scene);
  await expiry(scene);
}
