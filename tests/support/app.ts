import { createRuntime, openPlatform, signToken } from '@fanline/platform';
import pg from 'pg';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { Client } from './client.ts';
import { fanlineHere } from './command-here.ts';
import { launchApart, launchHere, SERVING_ROLES, SUBGRAPH_ROLES, until } from './launch.ts';
import { freshStores } from './stores.ts';

export const SERVICE_KEY = 'a-service-key-of-at-least-32-characters';

export const TEST_SETTINGS = {
  JWT_SECRET: 'a-test-secret-of-at-least-32-characters',
  SERVICE_KEY,
  RATE_LIMITS: 'off',
  JWT_LEEWAY_SECONDS: '0',
  OUTBOX_RETRY_MS: '400',
  AUDIT_EVERY_SECONDS: '0',
  SUGGESTIONS_EVERY_SECONDS: '0',
  LOG_LEVEL: 'error',
  ...(process.env.TEST_EXECUTOR && { EXECUTOR: process.env.TEST_EXECUTOR }),
};

/** With TEST_SHAPE=split, every role is a process of its own, and there are two workers. */
const IS_SPLIT = process.env.TEST_SHAPE === 'split';

/** A test's own SQL finds Fanline's tables in a new installation and in one of release 1. */
export const SEARCH_PATH = '-c search_path=fanline,public';

let accounts = 0;

/** A running Fanline on stores of its own, with handles on its insides. */
export class App {
  /** By name: gateway, and when split, users, posts, feed and activity. */
  services = {};
  workers = [];
  #launched = 0;

  async start(settings = {}, { urls, split = IS_SPLIT, workers = true } = {}) {
    this.stores = urls ? null : await freshStores();
    this.settings = { ...TEST_SETTINGS, ...(urls ?? this.stores.urls), ...settings };
    this.config = readConfig(this.settings);
    this.split = split;
    this.platform = await openPlatform(createRuntime({ ...this.config, LOG_LEVEL: 'silent' }));
    // For a test's own SQL. Tests stop Postgres, and an error that nobody hears would end the run.
    this.pool = new pg.Pool({
      connectionString: this.config.DATABASE_URL,
      connectionTimeoutMillis: 3000,
      options: `-c TimeZone=UTC -c jit=off ${SEARCH_PATH}`,
    });
    this.pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
    await Promise.all(
      (split ? SUBGRAPH_ROLES : []).map(async (name) => {
        this.services[name] = await launchApart([name], this.onNextNode());
        this.settings[`${name.toUpperCase()}_URL`] = `${this.services[name].url}/graphql`;
      }),
    );
    this.services.gateway = await this.launchGateway();
    this.url = `${this.services.gateway.url}/graphql`;
    this.signedOut = new Client(this.url);
    this.staff = new Client(this.url, { authorization: `Bearer ${SERVICE_KEY}` });
    if (workers) await this.startWorkers();
    return this;
  }

  /** The settings for one more process. On Citus, each connects to another node, starting with the workers. */
  onNextNode() {
    const nodes = this.stores?.nodes;
    return nodes ? { ...this.settings, DATABASE_URL: nodes[++this.#launched % nodes.length] } : this.settings;
  }

  launchGateway(changes = {}) {
    const settings = { ...this.onNextNode(), ...changes };
    return this.split ? launchApart(['gateway'], settings) : launchHere(SERVING_ROLES, settings);
  }

  async startWorkers(changes = {}) {
    const launch = () =>
      (this.split ? launchApart : launchHere)(['worker'], { ...this.onNextNode(), ...changes });
    this.workers.push(...(await Promise.all(this.split ? [launch(), launch()] : [launch()])));
  }

  async stopWorkers() {
    await Promise.all(this.workers.splice(0).map((worker) => worker.stop()));
  }

  /** Stops the workers until the end of the current test. They finish first, so the outbox then has only later events. */
  async pauseWorkers() {
    if (this.workers.length > 0) await this.drain();
    await this.stopWorkers();
    onTestFinished(async () => (this.workers.length === 0 ? this.startWorkers() : undefined));
  }

  async stop() {
    await Promise.all([this.stopWorkers(), ...Object.values(this.services).map((service) => service.stop())]);
    await Promise.all([this.platform.close(), this.pool.end()]);
    await this.stores?.drop();
  }

  async signIn(subject, options) {
    const client = new Client(this.url, {
      authorization: `Bearer ${await signToken(this.config, subject, options)}`,
    });
    return Object.assign(client, { subject });
  }

  /** A new account, whose handle and subject start with the name. */
  async signUp(name = 'user', profile = {}) {
    const handle = `${name}_${++accounts}`;
    const client = await this.signIn(handle);
    const query = 'mutation ($input: CreateAccountInput!) { createAccount(input: $input) { user { id } } }';
    const { id } = (await client.ask(query, { input: { handle, ...profile } })).createAccount.user;
    return Object.assign(client, { id, handle, rowId: BigInt(id.slice(1)) });
  }

  signUpAll(...names) {
    return Promise.all(names.map((name) => this.signUp(name)));
  }

  /** The app's backend, acting for an account. */
  backendFor({ subject }) {
    return new Client(this.url, { authorization: `Bearer ${SERVICE_KEY}`, 'fanline-subject': subject });
  }

  /** An imported account. */
  async signInExisting(subject) {
    const client = await this.signIn(subject);
    const { id, handle } = (await client.ask('{ me { id handle } }')).me;
    return Object.assign(client, { id, handle, rowId: BigInt(id.slice(1)) });
  }

  /** After a write it does what the manual asks of SQL that is typed by hand. */
  async sql(text, ...values) {
    const { rows } = await this.pool.query(text, values);
    if (/\b(INSERT INTO|UPDATE|DELETE FROM) (?!journal|outbox|jobs)/.test(text))
      await this.pool.query('INSERT INTO journal DEFAULT VALUES');
    return rows;
  }

  /** Waits for background work. A row is deleted only after its further work is committed. */
  drain() {
    const isEmpty = async (rows) => (await this.sql(`SELECT FROM ${rows} LIMIT 1`)).length === 0;
    const isDone = async () => (await isEmpty('posts WHERE due_at <= now()')) && isEmpty('outbox');
    return until(() => isDone().catch(() => false));
  }

  /** The metrics of all processes, as one text. */
  async scrape() {
    const pages = await Promise.all(
      [...Object.values(this.services), ...this.workers].map(({ metricsUrl }) =>
        fetch(metricsUrl).then((response) => response.text()),
      ),
    );
    return pages.join('\n');
  }

  /** The sum over all processes of the series that start with this text. */
  async metric(series) {
    const lines = (await this.scrape())
      .split('\n')
      .filter((line) => line.startsWith(`${series} `) || line.startsWith(`${series}{`));
    return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** How much a series grows during the work. */
  async growth(series, work) {
    const before = await this.metric(series);
    await work();
    return (await this.metric(series)) - before;
  }

  cli(args, options) {
    return fanlineHere(args, this.settings, options);
  }
}

export const TIMELINE_READS = 'fanline_feed_reads_total{source="timeline"}';

/** One app for the tests of a file or a group. */
export function useApp(settings, options) {
  const app = new App();
  beforeAll(() => app.start(settings, options).then(() => {}));
  afterAll(() => app.stop());
  return app;
}

/** One app for the current test. */
export async function startApp(settings, options) {
  const app = await new App().start(settings, options);
  onTestFinished(() => app.stop());
  return app;
}
