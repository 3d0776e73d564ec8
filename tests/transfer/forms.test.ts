import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { jsonLines, load } from './files.ts';
import { emptyTables, everyRow, pairs } from './tables.ts';

const app = useApp({}, { workers: false, split: false });
beforeEach(() => emptyTables(app).then(() => {}));

const CLEAN = 'follower,followee\n1,2\n2,3\n3,1\n';
const ROWS = CLEAN.slice(CLEAN.indexOf('\n') + 1);
const GRAPH = ['1>2', '2>3', '3>1'];

describe('the same follows give the same graph', () => {
  test.for([
    ['a header', CLEAN],
    ['no header', ROWS],
    ['columns in another order and case', 'FOLLOWEE,Follower\n2,1\n3,2\n1,3\n'],
    ['database names', `follower_id,following_id\n${ROWS}`],
    ['graph names', `Source,Target\n${ROWS}`],
    ['extra columns', 'id,follower,note,followee\n9,1,"a, b",2\n8,2,,3\n7,3,"c\nd",1\n'],
    ['a BOM', `\uFEFF${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['semicolons', CLEAN.replaceAll(',', ';')],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['quotes', CLEAN.replaceAll(/\w+/g, '"$&"')],
    ['spaces around cells', CLEAN.replaceAll(/\w+/g, ' $& ')],
    ['a leading @ and a repeat', '@1,@2\n@2,@3\n@3,@1\n1,2\n'],
    ['comments and blank rows', '# one, "two\n\nfollower,followee\n1,2\n,\n# 4,5\n2,3\n\n3,1\n'],
    ['a title', `Follows of March,\n\n${CLEAN}`],
    ["psql's table", ' follower | followee \n----------+----------\n 1 | 2\n 2 | 3\n 3 | 1\n(3 rows)\n'],
    [
      "MySQL's table",
      '+--+--+\n| follower | followee |\n+--+--+\n| 1 | 2 |\n| 2 | 3 |\n| 3 | 1 |\n+--+--+\n3 rows in set (0.00 sec)\n',
    ],
    ['no final newline', CLEAN.trim()],
    ['two files joined', 'follower,followee\n1,2\nfollower,followee\n2,3\n3,1\n'],
    ['an edge list with weights', '% directed\n1 2 5\n2\t3\t1\n  3   1 9\n'],
    ['a header in a comment', '# Nodes: 3 Edges: 3\n# ToNodeId\tFromNodeId\n2\t1\n3\t2\n1\t3\n'],
    [
      'JSON Lines',
      '{"follower":1,"followee":2}\n\n{"target":"3","source":"2","x":{}}\n{"Follower":3,"followee":1}',
    ],
    ['gzip', gzipSync(CLEAN)],
    ['--columns by name', `fan,idol\n${ROWS}`, { columns: 'follower=fan,followee=idol' }],
    ['--columns by number', 'x,2,1\nx,3,2\nx,1,3\n', { columns: 'follower=3,followee=2' }],
    ['--encoding', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), { encoding: 'utf-16le' }],
  ])('with %s', async ([, content, options]) => {
    expect(await load(app, 'follows', content, options)).toMatchObject({
      tally: { imported: 3, 'accounts created': 3 },
    });
    expect(await pairs(app)).toEqual(GRAPH);
  });

  test('whatever is left out is named', async () => {
    const { printed } = await load(app, 'mutes', 'All mutes\nuser,target,untl\nann,bob,2999-01-01\n');
    expect(printed).toEqual(['line 1 is left out as a title: "All mutes"', 'columns left out: untl']);
  });

  test('a first row of words that is taken for data is named', async () => {
    expect((await load(app, 'follows', 'ann,bob\n', { dryRun: true })).printed).toEqual([
      expect.stringContaining('"ann,bob" is read as a row'),
    ]);
  });

  test.for([
    ['a Mastodon export', 'Account address,Show boosts,Languages\nann@a.example,true,\nbob,false,"en, de"\n'],
    ['a bare column', '@ann@a.example\nbob\n'],
  ])('--as reads %s', async ([, content]) => {
    await load(app, 'follows', content, { as: 'me' });
    expect(await pairs(app)).toEqual(['me>ann@a.example', 'me>bob']);
  });
});

describe('cells', () => {
  test.for([
    { time: '2024-03-04T10:30:00Z' },
    { time: '2024-03-04T12:30:00.000+02:00' },
    { time: '20240304T103000Z' },
    { time: '2024-03-04 05:30:00-05' },
    { time: '2024-03-04 10:30:00' },
    { time: 'Mon Mar 04 11:30:00 +0100 2024' },
    { time: '"Mon, 04 Mar 2024 10:30:00 GMT"' },
    { time: 'Mon Mar 04 2024 11:30:00 GMT+0100 (Central European Standard Time)' },
    { time: '"March 4, 2024 at 12:30:00\u202FPM UTC+2"' },
    { time: '04-Mar-2024 10:30' },
    { time: '1709548200' },
    { time: '1709548200000' },
    { time: '2024-03-04 12:30', utcOffset: '+02:00' },
    { time: '04/03/2024 10:30', dateOrder: 'dmy' },
    { time: '3/4/2024 10:30 AM', dateOrder: 'mdy' },
  ])('$time is the same time as the others', async ({ time, ...options }) => {
    await load(app, 'follows', `follower,followee,created_at\n1,2,${time}\n`, options);
    expect(await app.sql('SELECT since FROM relationships')).toEqual([
      { since: new Date('2024-03-04T10:30Z') },
    ]);
  });

  const storedPosts = () => app.sql('SELECT text, media_ids FROM posts ORDER BY id');

  test.for([[','], ['\t'], [';']])(
    'text survives between %j, across the chunks of a file',
    async ([mark]) => {
      const awkward = [
        '#tag',
        ' a,b;c\td ',
        'say "hi"',
        'one\n\n# two\n',
        'C:\\new',
        'NULL',
        '🦉é'.repeat(900),
      ];
      const written = Array.from({ length: 30 }, () => awkward).flat();
      const rows = written.map((text, n) => [`"${text.replaceAll('"', '""')}"`, '', 'ann', 1709548200 + n]);
      const header = ['text', 'media_ids', 'author', 'created_at'];
      await load(app, 'posts', [header, ...rows].map((row) => row.join(mark)).join('\r\n'));
      expect(await storedPosts()).toEqual(written.map((text) => ({ text, media_ids: [] })));
    },
  );

  test('unquoted text keeps a leading # and its quotes, and windows-1252 keeps its punctuation', async () => {
    const file =
      'text,author,created_at\n#tag,a,2024-03-01\n6" nails,a,2024-03-02\n\x93caf\xe9\x94 \x80,a,2024-03-03';
    await load(app, 'posts', Buffer.from(file, 'latin1'), { encoding: 'windows-1252' });
    expect((await storedPosts()).map(({ text }) => text)).toEqual(['#tag', '6" nails', '“café” €']);
  });

  test.for([['a b'], ['"{a,b}"'], ['"[""a"",""b""]"']])('%s is two media ids', async ([list]) => {
    await load(app, 'posts', `author,created_at,text,media_ids\nann,2024-03-04,,${list}\n`);
    expect(await storedPosts()).toEqual([{ text: '', media_ids: ['a', 'b'] }]);
  });

  test("a database's nulls are absent", async () => {
    await load(app, 'users', 'subject,handle,bio,is_private\nann,NULL,\\N,t\n');
    expect(await app.sql('SELECT handle, bio, is_private FROM users')).toEqual([
      { handle: 'ann', bio: null, is_private: true },
    ]);
  });
});

describe('what is ambiguous stops the import, even with --skip-invalid', () => {
  const dated = (time) => `follower,followee,created_at\n1,2,2024-01-01\n2,3,${time}\n`;
  const notUtf8 = Buffer.from(`${'1,2\n'.repeat(20_000)}2,caf\xe9\n`, 'latin1');
  test.for([
    ['day or month first', dated('03/04/2024'), /^line 3: .*03\/04\/2024.*--date-order/],
    ['a date as a number', dated('20240304'), /^line 3: .*20240304.*--time-unit/],
    ['a date and time as a number', dated('202403041200'), /^line 3: .*--time-unit/],
    ['an unknown header', `\nfan,idol\n${ROWS}`, /^line 2: .*fan,idol.*--columns.*--no-header/],
    [
      'an unknown header above words',
      'fan,idol\nann,bob\nbob,cy\n',
      /^line 1: .*fan,idol.*--columns.*--no-header/,
    ],
    ['half a header', 'follower,idol\nann,bob\n', /^line 1: .*--columns followee=/],
    ['two candidate columns', 'source,from,target\n1,2,3\n', /^line 1: source and from .*--columns/],
    ['rows above a header', `ann,bob\n${CLEAN}`, /^line 1: .*ann,bob.*--no-header/],
    ['bytes that are not UTF-8', notUtf8, /^line 20001: .*not UTF-8.*--encoding/],
    ['UTF-16', Buffer.from(CLEAN, 'utf16le'), /^line 1: .*--encoding utf-16le/],
    [
      "an escape of Postgres's text format",
      'follower\tfollowee\tnote\n1\t2\ttwo\\nlines\n',
      /^line 2: .*CSV/,
    ],
    ['an open quote', `${CLEAN}4,"5\n6,7\n`, /^line 5: a quote/],
    ['a quote that would join rows', 'follower,followee,id\n1,2,"a\n2,3,"b"\n', /^line 2: a quote/],
    ["another account's rows under --as", CLEAN, /^line 3: .*--as/, '1'],
    ['a gzip file that is cut short', gzipSync(CLEAN).subarray(0, -10), /^cannot be read/],
  ])('%s', async ([, content, message, as]) => {
    expect((await load(app, 'follows', content, { skipInvalid: true, as })).error).toMatch(message);
    expect(await everyRow(app)).toEqual([]);
  });

  test('--no-header settles a first row that reads as names', async () => {
    await load(app, 'follows', 'source,target\n', { header: false });
    expect(await pairs(app)).toEqual(['source>target']);
  });
});

describe('a bad row is named by line, and nothing is written unless it is skipped', () => {
  const GOOD = {
    follows: 'follower,followee,created_at,state\nann,bob\n',
    users: 'subject,handle,is_private\nann,ann,\n',
    posts: 'author,created_at,text,client_id\nann,2024-03-04,hello,key\n',
  };
  test.for([
    ['follows', 'cat,', /followee is missing/],
    ['follows', 'cat,1001.0', /formatted/],
    ['users', 'Total', /has one cell/],
    ['follows', 'cat,NULL', /followee is missing/],
    ['follows', '#N/A,cat', /spreadsheet error/],
    ['follows', 'cat,1.23457E+17', /rounded/],
    ['follows', 'cat,9.06e17', /rounded/],
    ['follows', 'cat,１001', /full-width/],
    ['follows', 'cat,N/A', /no value/],
    ['follows', 'None,cat', /no value/],
    ['follows', 'cat,-', /no value/],
    ['follows', 'cat,"[7,8]"', /is a list/],
    ['follows', 'cat,"{7,8}"', /is a list/],
    ['follows', 'cat,"dan, eve"', /is a list/],
    ['follows', 'cat,7 8', /is a list/],
    ['follows', 'cat,dan,2024-02-30', /not a time/],
    ['follows', 'cat,dan,2999-01-01', /future/],
    ['follows', 'cat,dan,,rejected', /state must be/],
    ['follows', 'cat,dan,,,eve', /more cells/],
    ['users', 'bob,b.o.b,', /handle must be/],
    ['users', 'bob,ANN,', /line 2 has the same handle/],
    ['users', 'ann,anne,', /line 2 has the same subject/],
    ['users', 'bob,true', /ends before is_private/],
    ['follows', 'Total,2', /label of a total/],
    ['users', 'bob,bob,maybe', /is_private must be/],
    ['posts', 'ann,,hello', /created_at is empty/],
    ['posts', 'ann,2024-03-04,', /text may be blank only/],
    ['posts', 'ann,2024-03-04,a\0b', /U\+0000/],
    ['posts', 'ann,2024-03-04,other,key', /line 2 has the same client_id/],
  ])('%s: %j', async ([kind, row, fault]) => {
    const refused = await load(app, kind, GOOD[kind] + row);
    expect(refused.error).toMatch(/^1 bad row.*--skip-invalid/);
    expect(refused.printed).toEqual([expect.stringMatching(new RegExp(`^line 3: .*${fault.source}`))]);
    expect(await everyRow(app)).toEqual([]);
    expect(await load(app, kind, GOOD[kind] + row, { skipInvalid: true })).toMatchObject({
      tally: { imported: 1, 'bad rows skipped': 1 },
      printed: refused.printed,
    });
  });

  test('in JSON Lines', async () => {
    const file = `${jsonLines([{ user: 1, target: 2 }, { user: 1 }, [1, 2], { user: 1, target: 1.5e30 }])}{"user"`;
    expect((await load(app, 'blocks', file)).printed.join('\n')).toMatch(
      /^line 2: has no target.*\nline 3: is not a JSON object.*\nline 4: .*lost digits.*\nline 5: is not valid JSON/,
    );
  });
});
