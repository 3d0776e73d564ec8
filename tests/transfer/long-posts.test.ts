import { stringify } from 'csv-stringify/sync';
import { expect, test } from 'vitest';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { startApp } from '../support/app.ts';
import { folderWith, jsonLines, load } from './files.ts';

const TEXTS = [
  '😀'.repeat(100_000),
  `a${'\x01'.repeat(99_999)}`,
  'She said "no",\n'.repeat(6666).trim(),
  'A fine film. '.repeat(600).trim(),
];
const rowsOf = (author) => TEXTS.map((text, at) => ({ author, created_at: 1_700_000_000 + at, text }));
const escaped = (json) => json.replaceAll('😀', '\\ud83d\\ude00');
const FILES = {
  csv: stringify(rowsOf('csv'), { header: true }),
  lines: escaped(jsonLines(rowsOf('lines'))),
  array: escaped(JSON.stringify(rowsOf('array'))),
};

async function expectAllTexts(app) {
  for (const author of Object.keys(FILES)) {
    const texts = await app.signedOut.entries(`user(handle: "${author}") { posts LIST() }`);
    expect(texts.toReversed().map((text, at) => text === TEXTS[at])).toEqual(TEXTS.map(() => true));
  }
}

test('the longest posts import from each form of file, and their export imports where the limit is lower', async () => {
  const start = (settings) => startApp(settings, { workers: false, split: false });
  const [long, usual] = await Promise.all([start({ MAX_POST_LENGTH: '100000' }), start()]);
  for (const file of Object.values(FILES)) expect((await load(long, 'posts', file)).error).toBeUndefined();
  await expectAllTexts(long);

  const folder = await folderWith();
  await exportAll(long.config, folder);
  expect(await usual.cli(['import', 'all', folder])).toMatchObject({ exitCode: 0 });
  await expectAllTexts(usual);
  expect((await load(usual, 'posts', FILES.csv)).printed[0]).toContain('is longer than 2048 characters');
});
