// Files in the shapes that other systems write. All names in them are made up.
import { beforeEach, describe, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { jsonLines, load } from './files.ts';
import { emptyTables, everyRow, pairs } from './tables.ts';

const app = useApp({}, { workers: false, split: false });
beforeEach(() => emptyTables(app).then(() => {}));

const pretty = (value) => JSON.stringify(value, null, 2);
const twitter = (name, items) => `window.YTD.${name}.part0 = ${pretty(items)}`;
const ME = { as: 'me' };
const TIME = new Date('2024-03-04T05:06:07Z');
const [ISO, SECONDS] = [TIME.toISOString(), TIME / 1000];
const [A, B] = ['a', 'b'].map((digit) => digit.repeat(24));
const PAIRS = [
  { follower: 1, followee: 2 },
  { follower: 2, followee: 3 },
];
const BOTH_WAYS = ['1>2', '2>1', '2>3', '3>2'];

describe('follows', () => {
  test.for([
    ['a JSON array on one line', JSON.stringify(PAIRS), ['1>2', '2>3']],
    ['a JSON array over many lines', `\uFEFF${pretty(PAIRS).replaceAll('\n', '\r\n')}`, ['1>2', '2>3']],
    ['an empty JSON array', '[]', []],
    ['JSON documents one after another', PAIRS.map(pretty).join('\n'), ['1>2', '2>3']],
    ['rows under a key', pretty({ meta: { n: [{}] }, results: PAIRS }), ['1>2', '2>3'], { rows: 'results' }],
    ['long ids as numbers', '{"follower":906000000000000001,"followee":2}', ['906000000000000001>2']],
    ['long ids in an array', '[{"follower":906000000000000001,"followee":2}]', ['906000000000000001>2']],
    [
      'dotted paths',
      jsonLines([{ from: { id: 1 }, to: [{ id: 2 }], from_id: 9 }]),
      ['1>2'],
      { columns: 'follower=from.id,followee=to.0.id', ignoreColumns: 'to,from_id' },
    ],
    [
      "Firestore's subcollections",
      pretty({ users: { 1: { name: 'x', following: { 2: {}, 3: true } } } }),
      ['1>2', '1>3'],
      { rows: 'users.*.following', columns: 'follower=_parent,followee=_key' },
    ],
    ["mongoexport's CSV", `follower,following\nObjectId(${A}),ObjectId(${B})`, [`${A}>${B}`]],
    [
      "Stream's instructions",
      jsonLines([{ instruction: 'follow', feedId: 'timeline:1', data: ['user:2', 'user:3'] }]),
      ['1>2', '1>3'],
    ],
    [
      'a symmetric matrix',
      '%%MatrixMarket matrix coordinate pattern symmetric\n% note\n3 3 2\n2 1\n3 2\n',
      BOTH_WAYS,
    ],
    [
      'a general matrix',
      '%MatrixMarket matrix coordinate real general\n4 4 2\n2 1 0.5\n3 2 1e3\n',
      ['2>1', '3>2'],
    ],
    [
      "Gephi's edges",
      'Source,Target,Type,Id,Label,timeset,Weight\n1,2,Undirected,0,,,1\n2,3,Directed,1,,,1',
      ['1>2', '2>1', '2>3'],
    ],
    ['--undirected', '1 2\n2 3\n2 1', BOTH_WAYS, { undirected: true }],
    [
      "Twitter's following",
      twitter('following', [{ following: { accountId: '2', userLink: 'x' } }]),
      ['me>2'],
      ME,
    ],
    ["Twitter's followers", twitter('follower', [{ follower: { accountId: '2' } }]), ['2>me'], ME],
    [
      "Instagram's followers",
      pretty([{ title: '', string_list_data: [{ value: 'wren' }] }]),
      ['wren>me'],
      { ...ME, name: 'followers_1.json' },
    ],
  ])('come from %s', async ([, content, expected, options]) => {
    expect((await load(app, 'follows', content, options)).error).toBeUndefined();
    expect(await pairs(app)).toEqual(expected);
  });

  const listed = (item) => ({ relationships_following: [item] });
  test.for([
    [
      'mongoexport',
      { follower: { $oid: A }, following: { $oid: B }, createdAt: { $date: ISO } },
      `${A}>${B}`,
    ],
    [
      'canonical mongoexport',
      { from: { $numberInt: '1' }, to: { $numberLong: '2' }, time: { $date: { $numberLong: `${+TIME}` } } },
    ],
    [
      'a Firestore dump',
      {
        from: { __datatype__: 'documentReference', value: 'users/1' },
        to: '2',
        time: { _seconds: SECONDS, _nanoseconds: 0 },
      },
    ],
    [
      "Firestore's API",
      { fields: { a: { stringValue: '1' }, b: { integerValue: '2' } }, createTime: ISO },
      '1>2',
      { columns: 'follower=fields.a,followee=fields.b,created_at=createTime' },
    ],
    ['Stream', { feed_id: 'timeline:1', target_id: 'user:2', created_at: ISO }],
    [
      "Stream's newer export",
      {
        type: 'follow',
        data: { source_fid: 'timeline:1', target_fid: 'user:2', status: 'accepted', created_at: ISO },
      },
    ],
    [
      'Instagram, by value',
      listed({ title: '', string_list_data: [{ value: 'wren', timestamp: SECONDS }] }),
      'me>wren',
      ME,
    ],
    [
      'Instagram, by title',
      listed({ title: 'wren', string_list_data: [{ href: 'x', timestamp: SECONDS }] }),
      'me>wren',
      ME,
    ],
    [
      'Instagram, by label',
      {
        timestamp: SECONDS,
        label_values: [
          { label: 'Name', value: 'A Wren' },
          { label: 'Username', value: 'wren' },
        ],
      },
      'me>wren',
      { ...ME, name: 'following.json' },
    ],
  ])('keep their time from %s', async ([, row, pair = '1>2', options]) => {
    await load(app, 'follows', JSON.stringify(row), options);
    expect([await pairs(app), await app.sql('SELECT since FROM relationships')]).toEqual([
      [pair],
      [{ since: TIME }],
    ]);
  });
});

test("a Twitter archive's tweets, threads, likes, blocks and mutes import, and its retweets do not", async () => {
  const tweet = (id_str, full_text, more) => ({
    tweet: { id_str, full_text, created_at: 'Mon Mar 04 05:06:07 +0000 2024', ...more },
  });
  const tweets = [
    tweet('2', 'more', { in_reply_to_status_id_str: '1' }),
    tweet('1', 'tea &amp; &amp;lt;'),
    tweet('3', 'RT @wren: cut'),
  ];
  const { printed } = await load(app, 'posts', twitter('tweets', tweets), { ...ME, skipInvalid: true });
  expect(printed).toEqual([expect.stringMatching(/^item 3: is a retweet/)]);
  await load(app, 'reactions', twitter('like', [{ like: { tweetId: '1' } }]), ME);
  await load(app, 'blocks', twitter('block', [{ blocking: { accountId: '8' } }]), ME);
  await load(app, 'mutes', twitter('mute', [{ muting: { accountId: '9' } }]), ME);
  expect(
    await (await app.signIn('me')).edges('feed LIST()', 'node { text createdAt replyCount myReactions }'),
  ).toEqual([{ node: { text: 'tea & &lt;', createdAt: ISO, replyCount: 1, myReactions: ['like'] } }]);
  expect(await pairs(app, 'coalesce(blocked_at, muted_at) IS NOT NULL')).toEqual(['me>8', 'me>9']);
});

test('a nested field that --columns reads does not count as one that hides its row', async () => {
  const file = jsonLines([{ id: 'shy', settings: { private: true } }]);
  await load(app, 'users', file, { columns: 'is_private=settings.private' });
  expect(await app.sql('SELECT is_private FROM users')).toEqual([{ is_private: true }]);
});

const matrix = (rest) => `%%MatrixMarket matrix ${rest}`;
test.for([
  ["Twitter's blocks as follows", 'follows', twitter('block', []), /import it as blocks/, ME],
  ['tweets for a circle', 'posts', twitter('twitter_circle_tweet', []), /does not import/, ME],
  ['an archive with no owner', 'follows', twitter('following', []), /--as/],
  ['followers under --sync', 'follows', twitter('follower', []), /leave out --sync/, { ...ME, sync: true }],
  [
    'accounts that were unfollowed',
    'follows',
    pretty({ relationships_unfollowed_users: [] }),
    /does not import/,
    ME,
  ],
  ['a bare list that was renamed', 'follows', pretty([{ string_list_data: [] }]), /keep the file's name/, ME],
  [
    "a topic's feed",
    'follows',
    jsonLines([{ feed_id: 'timeline:1', target_id: 'tag:2' }]),
    /line 1: .*"tag:2"/,
  ],
  ['an array that is cut short', 'follows', JSON.stringify(PAIRS).slice(0, -1), /cut short, after 2 items/],
  ['a bad item', 'follows', JSON.stringify([...PAIRS, 7]), /item 3: is not a JSON object/],
  ['rows under a key', 'follows', pretty({ results: PAIRS }), /--rows results/],
  ['many rows under a key', 'follows', pretty({ results: Array(80_000).fill(PAIRS[0]) }), /at most.*--rows/],
  ['a misspelt --rows', 'follows', pretty({ results: PAIRS }), /no rows at/, { rows: 'result' }],
  [
    'a matrix that is cut short',
    'follows',
    matrix('coordinate pattern general\n3 3 2\n1 2'),
    /has 1 row,.* 2/,
  ],
  ['a matrix that is not square', 'follows', matrix('coordinate pattern general\n3 9 1\n1 2'), /3 by 9/],
  [
    'a negative tie',
    'follows',
    matrix('coordinate integer general\n3 3 1\n1 2 -1'),
    /line 3: has the value -1/,
  ],
  ['a dense matrix', 'follows', matrix('array real general\n1 1\n1'), /coordinate form/],
  ['GEXF', 'follows', '<?xml version="1.0"?>\n<gexf></gexf>', /table of edges as CSV/],
])('%s is refused with its cause', async ([, kind, content, cause, options]) => {
  const { error, printed } = await load(app, kind, content, options);
  expect([...printed, error].join('\n')).toMatch(cause);
  expect([error, await everyRow(app)]).toEqual([expect.stringContaining('Nothing was written'), []]);
});
