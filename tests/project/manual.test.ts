import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readConfig, SETTING_NAMES } from '../../cli/src/config.ts';

test('the manual lists every setting, and its defaults are the real ones', () => {
  const rows = [
    ...readFileSync('docs/operating/settings.md', 'utf8').matchAll(/^\| (`[^|]+) \| (?:`(.*?)` )?\|/gm),
  ];
  const listed = rows.flatMap(([, names, fallback = '']) =>
    names.match(/\w+/g).map((name) => [name, fallback]),
  );
  expect(listed.map(([name]) => name).toSorted()).toEqual(SETTING_NAMES.toSorted());
  expect(readConfig(Object.fromEntries(listed))).toEqual(readConfig({}));
});

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync('docs', { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];

const proseOf = (page) => readFileSync(page, 'utf8').replaceAll(/```[^]*?```/g, '');

const LINKS = PAGES.flatMap((page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    page,
    file: path ? join(dirname(page), path) : page,
    anchor,
  })),
);

test('every link in the manual leads to a file that the package ships', async () => {
  const { stdout } = await execa('npm', ['pack', '--dry-run', '--json', '--ignore-scripts']);
  const shipped = JSON.parse(stdout)[0].files.map(({ path }) => path);
  const isShipped = (file) => shipped.some((path) => path === file || path.startsWith(`${file}/`));
  expect(LINKS.length).toBeGreaterThan(100);
  expect(LINKS.filter(({ file }) => !isShipped(file))).toEqual([]);
});

test('every link to a section leads to a heading', () => {
  const anchorsOf = (page) =>
    [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  expect(LINKS.filter(({ file, anchor }) => anchor && !anchorsOf(file).includes(anchor))).toEqual([]);
});

test('the index of the manual lists every page', () => {
  const listed = LINKS.filter(({ page }) => page === 'docs/README.md').map(({ file }) => file);
  expect(listed).toEqual(expect.arrayContaining(PAGES.filter((page) => /^docs\/(?!README)/.test(page))));
});
