import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SAFEGUARDS } from '../faults/safeguards.js';

test('the source holds each safeguard in the form in which `test:safeguards` takes it out', () => {
  const stale = SAFEGUARDS.filter(([, path, code]) => {
    const source = readFileSync(path, 'utf8');
    return source.replace(code, '') === source;
  });
  expect(stale.map(([name]) => name)).toEqual([]);
});
