import { expect } from 'vitest';
import { until } from '../support/launch.ts';

export const LOADED = 'fanline_memory_rows_total{result="loaded"}';
const FOUND = 'fanline_memory_rows_total{result="found"}';

/** Reads until all the shared rows come from memory, and gives that answer. */
export async function untilKept(app, read) {
  let answer;
  await until(async () => (await app.growth(LOADED, read)) === 0);
  expect(await app.growth(FOUND, async () => (answer = await read()))).toBeGreaterThan(0);
  return answer;
}

/** A post that the app's process has in memory. `edit` is SQL that changes it, and `entry` is SQL for the journal. */
export async function keptPost(app) {
  const author = await app.signUp('author');
  const post = await author.post('old');
  const read = async () => (await app.signedOut.viewPost(post))?.text;
  await app.drain();
  await untilKept(app, read);
  return {
    author,
    post,
    read,
    edit: `UPDATE posts SET text = 'new' WHERE author_id = ${author.rowId}`,
    entry: `INSERT INTO journal (keys) VALUES ('{"post ${author.rowId}:${/\d+/.exec(post.id)[0]}"}')`,
  };
}
