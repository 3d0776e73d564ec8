// A column that Fanline does not know may say that a row is hidden, so somebody must say what becomes of it.
import { beforeEach, describe, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { folderWith, jsonLines, load } from './files.ts';
import { emptyTables, everyRow, pairs } from './tables.ts';

const app = useApp({}, { workers: false, split: false });
beforeEach(() => emptyTables(app).then(() => {}));

const POST = { author: 'ann', created_at: '2024-01-01', text: 'hi' };

test.for([
  ['posts', 'author,created_at,text,Empfänger Nr.,spam\nann,2024-01-01,hi,7,', 'Empfänger_Nr,spam'],
  ['posts', jsonLines([POST, { ...POST, to: null }, { ...POST, ends: 1 }]), 'to,ends'],
  ['posts', ',author,created_at,text\n0,ann,2024-01-01,hi', 'column_1'],
  ['posts', '1,2024-01-01,hi,7', 'column_4', { columns: 'author=1,created_at=2,text=3' }],
  ['users', 'subject,label\nann,suspected fraud', 'label'],
  ['users', 'subject,gesperrt\nann,ja', 'gesperrt'],
  ['close_friends', 'user,target,bis\nann,bob,2020-01-01', 'bis'],
])('a file of %s such as %j is refused until %s is ignored', async ([kind, file, names, options]) => {
  const { error } = await load(app, kind, file, { ...options, skipInvalid: true });
  expect([error, await everyRow(app)]).toEqual([expect.stringContaining(`--ignore-columns ${names}`), []]);
  expect(await load(app, kind, file, { ...options, ignoreColumns: names })).toMatchObject({
    tally: { 'bad rows skipped': 0 },
  });
});

test.for([
  ['follower,followee,genehmigt\nann,shy,nein', 'genehmigt'],
  ['1,shy,requested', 'column_3'],
])(
  '%j is refused for its column %s only if it would let someone follow a private account',
  async ([file, name]) => {
    expect(await load(app, 'follows', file, { dryRun: true })).toMatchObject({ tally: { imported: 1 } });
    await load(app, 'users', 'subject,is_private\nshy,true');
    expect((await load(app, 'follows', file)).error).toContain(`--ignore-columns ${name}`);
    expect(await load(app, 'follows', file, { ignoreColumns: name })).toMatchObject({
      tally: { imported: 1 },
    });
  },
);

test.for([
  ['posts', 'author,created_at,text,,\nann,2024-01-01,hi,,'],
  ['follows', 'id,follower_id,followee_id,created_at,updated_at\n9,1,2,2024-01-01,2024-01-02'],
  ['follows', '1 2 0.5 1700000000'],
  ['follows', 'source;target;weight\n1;2;0,5'],
  ['blocks', 'user,target,grund\nann,bob,spam'],
])('a file of %s such as %j needs no flag, since its other columns hide nothing', async ([kind, file]) => {
  expect((await load(app, kind, file)).tally).toMatchObject({ imported: 1 });
});

test.for([
  ['from,to,pending\n1,2,false\n1,3,true'],
  ['from,to,accepted_at\n1,2,2024-02-01\n1,3,'],
  ['1 2 5\n1 3 -1'],
  ['source,target,weight\n1,2,5\n1,3,0'],
  ['from,to,type\n1,2,\n1,3,foe'],
])('in %j, the edge that may be no tie is a bad row', async ([file]) => {
  await load(app, 'follows', file, { skipInvalid: true });
  expect(await pairs(app)).toEqual(['1>2']);
});

test("the label in Gephi's table of nodes is the display name", async () => {
  await load(app, 'users', 'Id,Label\n1,Grey Heron');
  await load(app, 'users', 'Id,Label,timeset\n2,Water Vole,');
  expect(await app.sql('SELECT display_name FROM users ORDER BY subject')).toEqual([
    { display_name: 'Grey Heron' },
    { display_name: 'Water Vole' },
  ]);
});

describe('under `import all`, advice works as it is printed', () => {
  const FILES = {
    'users.csv': 'subject,is_private,email,status\nann,true,a@b.example,busy',
    'follows.csv': 'follower,followee,status\nbob,ann,pending',
    'posts.csv': 'author,created_at,text,kind\nann,2024-01-01,hi,run',
  };
  const run = (folder, flags) => app.cli(['import', 'all', folder, ...flags.split(' ').filter(Boolean)]);

  test('each flag is added to those before it, and leaves the other files alone', async () => {
    const folder = await folderWith(FILES);
    const [ignore] = /--ignore-columns [\w.,]*\w/.exec((await run(folder, '')).stderr);
    const [map] = /--columns [\w.]+=kind/.exec((await run(folder, ignore)).stderr);
    await run(folder, `${ignore} ${map} --columns posts.text=text`);
    expect([await app.sql('SELECT kind FROM posts'), await pairs(app, 'state = 1')]).toEqual([
      [{ kind: 'run' }],
      ['bob>ann'],
    ]);
  });

  test("sending one file's columns to data publishes neither a secret nor those of another file", async () => {
    const folder = await folderWith({ ...FILES, 'users.csv': 'subject,email,town\nann,a@b.example,Ely' });
    const [keep] = /--ignore-columns \S+ --extra-columns [\w.]*\w/.exec((await run(folder, '')).stderr);
    expect((await run(folder, keep)).stderr).toMatch(/posts\.csv: .* kind/);
    await run(folder, `${keep} --ignore-columns posts.kind`);
    expect(await app.sql(`SELECT data FROM users WHERE subject = 'ann'`)).toEqual([
      { data: '{"town":"Ely"}' },
    ]);
  });

  test.for([
    ['follows.csv', '1,2\n3,', /--rejects FOLDER/],
    ['follows.json', '{"found":[{"from":1,"to":2}]}', /--rows found[^]*`fanline import follows /],
  ])('%s with %j is told %s', async ([name, content, advice]) => {
    expect((await run(await folderWith({ [name]: content }), '')).stderr).toMatch(advice);
  });
});
