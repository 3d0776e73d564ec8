// Release 2 spelt tags, search terms, muted words and kinds of reaction by other rules. Its dump is given such rows here.
import { expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { fanline } from '../support/launch.ts';
import { restoreDump } from '../support/old-releases.ts';

const [READER, STAR, POST] = ['3771943690032332800', '3771943691483561984', '3771943696317497344'];
const [HEART, BARE_HEART] = ['\u2764\uFE0F', '\u2764'];
const TEXT = '#IŞIK #ılık #らーめん〜大好き #https://x.example @reader_1.bsky.social @friend_3...hi';

const OLD_ROWS = `SET search_path = fanline;
  UPDATE posts SET text = '${TEXT}', mentions = '{reader_1+:${READER},friend_3+:3771943691743608832}' WHERE id = ${POST};
  DELETE FROM tagged_posts;
  INSERT INTO tagged_posts (post_id, author_id, tag) SELECT ${POST}, ${STAR}, unnest('{işik,ılık,らーめん,https}'::text[]);
  UPDATE users SET display_name = 'Ann Lee' WHERE id = ${STAR};
  DELETE FROM search_terms WHERE user_id = ${STAR};
  INSERT INTO search_terms (user_id, term) SELECT ${STAR}, unnest('{star_2,ann lee,lee}'::text[]);
  INSERT INTO muted_words (user_id, created_at, until, key, text) VALUES
    (${READER}, now(), '2100-01-01', 'edited', 'edited'), (${READER}, now(), NULL, 'edi ted', 'edi\u200Bted');
  ${['marks', 'markers', 'marker_counts', 'marker_days']
    .map((table) => `UPDATE ${table} SET kind = '${BARE_HEART}' WHERE kind = 'wow';`)
    .join('')}`;

test("release 2's tags, mentions, search terms, muted words and reactions follow today's rules after the migration", async () => {
  const { urls, sql } = await restoreDump();
  await sql(OLD_ROWS);
  expect(await fanline(['migrate', '--finish'], urls)).toMatchObject({ exitCode: 0 });
  const app = await startApp({ REACTION_KINDS: `like,${HEART},${BARE_HEART}` }, { urls, workers: false });
  const reader = await app.signInExisting('reader_1');
  const find = (text) => reader.people(`findUsers LIST(text: "${text}")`);
  expect(await find('ann')).toEqual(['star_2']);

  await app.startWorkers().then(() => app.drain());
  for (const tag of ['ışık', 'ILIK', 'らーめん〜大好き'])
    expect(await reader.entries(`taggedPosts LIST(tag: "${tag}")`)).toEqual([TEXT]);
  expect(await app.sql(`SELECT FROM tagged_posts WHERE post_id = ${POST}`)).toHaveLength(3);
  expect([await find('star 2'), await find('ann_lee')]).toEqual([['star_2'], ['star_2']]);
  const fields = 'mentions { user { handle } } reactionCounts { kind count }';
  const [{ node }] = await reader.edges('taggedPosts LIST(tag: "ışık")', 'node { id }');
  expect(await reader.viewPost(node, fields)).toEqual({
    mentions: [{ user: { handle: 'friend_3' } }],
    reactionCounts: [
      { kind: 'like', count: 2 },
      { kind: HEART, count: 1 },
    ],
  });
  expect((await reader.ask('{ mutedWords { text until } }')).mutedWords).toEqual(
    expect.arrayContaining([{ text: 'edi\u200Bted', until: null }]),
  );
  expect(await reader.entries('feed LIST()')).not.toContain('edited');
  await reader.muteWord('edited', false);
  expect(await reader.entries('feed LIST()')).toContain('edited');
  expect(await differencesIn(app)).toEqual([]);
});
