// Twitter splits a long list into tweets.js, tweets-part1.js and so on. The first part does not say that more follow.
import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '@fanline/platform';
import type { ImportOptions } from '../options.ts';
import { peek, readText, without } from './text.ts';

/** What stands before the JSON, with the name of the list and the number of the part. */
export const TWITTER_PREFIX = /^\s*window\.YTD\.(\w+)\.part(\d+)\s*=/;

const FIRST_PART = /^(.+?)(?:-part0)?(\.js(?:\.gz)?)$/;

/** A sync ends what its file lacks, so it needs the archive's manifest, or the user's word, that no part is missing. */
async function checkWhole(path: string, list: string, parts: string[], force = false): Promise<void> {
  const manifest =
    path === '-' ? '' : await readFile(join(dirname(path), 'manifest.js'), 'utf8').catch(() => '');
  const numbers = [...manifest.matchAll(new RegExp(`YTD\\.${list}\\.part(\\d+)`, 'g'))].map(
    ([, number]) => number,
  );
  const missing = numbers.find(
    (number) => number !== '0' && !parts.some((name) => name.includes(`-part${number}.`)),
  );
  if (missing)
    throw new UsageError(
      `--sync would end the rows of ${list}-part${missing}.js; put that file beside this one`,
    );
  if (numbers.length === 0 && !force)
    throw new UsageError(
      "may be one part of a longer list, and --sync would end the other parts' rows; keep it beside the archive's manifest.js, or if no part is missing, pass --force",
    );
}

/** The JSON of the parts that lie beside the first part of a list. */
export async function laterParts(
  path: string,
  list: string,
  { sync, force, encoding }: ImportOptions,
  onNote: (note: string) => void,
): Promise<AsyncIterable<string>> {
  const [, stem, ending] = FIRST_PART.exec(basename(path)) ?? [];
  const names = (stem ? await readdir(dirname(path)) : [])
    .filter((name) => name.replace(/-part[1-9]\d*\./, '/.') === `${stem}/${ending}`)
    .toSorted(new Intl.Collator('en', { numeric: true }).compare);
  if (sync) await checkWhole(path, list, names, force);
  if (names.length > 0) onNote(`read together with ${names.join(', ')}`);
  async function* text(): AsyncGenerator<string> {
    for (const name of names) {
      const source = readText(join(dirname(path), name), encoding);
      const [head, whole] = await peek(source, (chunks) => chunks.join('').length >= 100);
      const [prefix = '', ofPart] = TWITTER_PREFIX.exec(head.join('')) ?? [];
      if (ofPart !== list)
        throw new UsageError(`${name} is named as a part of this list, but is not; move it away`);
      yield* without(prefix.length, whole);
    }
  }
  return text();
}
