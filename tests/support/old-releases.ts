import { readFileSync } from 'node:fs';
import { withConnection } from '@fanline/platform';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { SEARCH_PATH } from './app.ts';
import { freshStores } from './stores.ts';

export const SHUT_OUT = 'no earlier release can use it';

/** A database with the dump of a release in it, until the end of the current test. */
export async function restoreDump(release = 2) {
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  const sql = (text) => withConnection(readConfig(urls), (client) => client.query(text));
  await sql(readFileSync(`tests/fixtures/release-${release}/database.sql`, 'utf8'));
  return { urls, sql };
}

/** A session like those of release 2, until the end of the current test. */
export async function connectAsRelease2(url) {
  const client = new pg.Client({ connectionString: url, application_name: 'fanline' });
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(SEARCH_PATH.replace('-c', 'SET'));
  return client;
}

export const askAsRelease2 = async (url, text) => (await connectAsRelease2(url)).query(text);
