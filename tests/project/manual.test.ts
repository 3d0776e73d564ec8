import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readConfig, SETTING_NAMES } from '@fanline/platform';
import { expect, test } from 'vitest';

test('the manual lists every setting, and its defaults are the real ones', () => {
  const rows = [...readFileSync('docs/settings.md', 'utf8').matchAll(/^\| (`[^|]+) \| (?:`(.*?)` )?\|/gm)];
  const listed = rows.flatMap(([, names, fallback = '']) =>
    names.match(/\w+/g).map((name) => [name, fallback]),
  );
  expect(listed.map(([name]) => name).toSorted()).toEqual(SETTING_NAMES.toSorted());
  expect(readConfig(Object.fromEntries(listed))).toEqual(readConfig({}));
});

test('every link between pages leads to a file', () => {
  const pages = [
    'README.md',
    ...readdirSync('docs')
      .filter((name) => name.endsWith('.md'))
      .map((name) => join('docs', name)),
  ];
  const targets = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    ),
  );
  expect(targets.length).toBeGreaterThan(10);
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});
