import { describeError, isOutage, RedisOutage, UsageError } from '@fanline/platform';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { DevOptions } from './commands/dev.ts';
import { TRANSFERS } from './features.ts';
import { DEFAULT_DATA } from './local/running.ts';
import { ROLES, type Role } from './service/roles.ts';
import type { ImportOptions } from './transfer/options.ts';

function positive(text: string): number {
  if (!(Number(text) > 0 && Number(text) < 1e6))
    throw new InvalidArgumentError('It must be a number above 0 and below a million.');
  return Number(text);
}

/** For a flag that takes a list, and may be given several times. */
const addToList = (items: string, earlier?: string): string => (earlier ? `${earlier},${items}` : items);

// Each command loads its own code, so that the short ones start quickly.
const program = new Command('fanline')
  .description('A follow graph and home feed behind one GraphQL endpoint.')
  .version(manifest.version)
  .addHelpText(
    'after',
    '\nSettings come from the environment. With no DATABASE_URL, commands use the `fanline dev` started from this folder.',
  );

program
  .command('dev')
  .description('run everything on private servers, with demo data and GraphiQL')
  .option('--port <number>', 'the port to serve on (default: PORT or 4000)')
  .option('--data <dir>', 'where the servers keep their data', DEFAULT_DATA)
  .option('--demo', 'load the demo community even into the database at DATABASE_URL, if it has no accounts')
  .option('--no-demo', 'never load the demo community')
  .option('--allow-host <names...>', 'hand out demo tokens under these host names too, not only on localhost')
  .action(async (options: DevOptions) => (await import('./commands/dev.ts')).dev(options));

program
  .command('serve')
  .description('run in production, on DATABASE_URL, REDIS_URL and NATS_URL')
  .addArgument(new Argument('[roles...]', 'the roles of this process; all by default').choices(ROLES))
  .action(async (roles: Role[]) => (await import('./commands/serve.ts')).serve(roles));

program
  .command('migrate')
  .description('bring the database up to date; safe to run twice or at once')
  .option('--citus', 'also shard the tables by user over a Citus cluster')
  .option('--finish', 'end an upgrade: the previous release stops serving for good, and all writes open')
  .action(async (options: object) => (await import('./commands/migrate.ts')).migrate(options));

program
  .command('doctor')
  .description(
    'check the stores, the keys and the added subgraphs, and say what to change; exit 1 on a fault',
  )
  .option('--token <token>', "also check one of your provider's tokens")
  .action(async (options: { token?: string }) => (await import('./commands/doctor.ts')).doctor(options));

program
  .command('token')
  .description('print a token signed with JWT_SECRET')
  .argument('<subject>', 'whom it signs in')
  .option('--admin', 'make it a staff token')
  .option('--hours <number>', 'how long it lasts', positive, 24)
  .action(async (subject: string, options: { hours: number }) =>
    (await import('./commands/token.ts')).token(subject, options),
  );

program
  .command('import')
  .description(
    "load CSV, TSV, an edge list, JSON or a service's archive, gzipped or not; all of it or nothing",
  )
  .addArgument(
    new Argument('<kind>', 'what the file holds').choices([...TRANSFERS.map(({ name }) => name), 'all']),
  )
  .argument('<path>', 'a file, - for standard input, or a folder for "all"')
  .option('--dry-run', 'check and count, and write nothing')
  .option('--sync', 'make the stored rows of this kind equal to the file: add, update and end them')
  .option('--force', 'let --sync end more than a tenth of the stored rows: the file is whole')
  .option('--skip-invalid', 'report bad rows and import the others')
  .option(
    '--rejects <file>',
    'write bad rows here with their reasons, and import the others; a folder for "all"',
  )
  .option('--id-map <file>', "write the app's ids beside Fanline's, as CSV")
  .option('--forget-skipped', 'make accounts again for names whose users rows an earlier import skipped')
  .option('--as <subject>', "the file is this account's own list, as Mastodon exports it")
  .option(
    '--columns <pairs>',
    'name columns by header, number or JSON path, as in follower=user.id,followee=2',
    addToList,
  )
  .option('--rows <path>', 'where the rows are in a JSON document, as in results or users.*.following')
  .option('--extra-columns <place>', 'with "data", keep unknown columns there, for all to read', addToList)
  .option('--keep-orphans', 'import a reply to a missing post as a post of its own')
  .option('--undirected', 'each row ties its two accounts both ways')
  .option('--ignore-columns <headers>', 'leave these columns out', addToList)
  .option('--odd-names', 'take names such as n/a or 1.5e3 as real subjects')
  .option('--no-header', 'the first row is data')
  .option('--encoding <name>', 'such as windows-1252 or utf-16le', 'utf-8')
  .addOption(new Option('--date-order <order>', 'how to read 03/04/2024').choices(['dmy', 'mdy']))
  .addOption(new Option('--time-unit <unit>', 'how to read a time that is a number').choices(['s', 'ms']))
  .option('--utc-offset <offset>', 'for times with no zone, such as +02:00', '+00:00')
  .action(async (kind: string, path: string, options: ImportOptions) =>
    (await import('./commands/transfer.ts')).importCommand(kind, path, options),
  );

program
  .command('export')
  .description('write everything as JSON Lines, from one snapshot')
  .argument('<dir>', 'a new or empty folder')
  .option('--subject <subject>', "only this person's own data, for them to read")
  .action(async (folder: string, options: { subject?: string }) =>
    (await import('./commands/transfer.ts')).exportCommand(folder, options),
  );

program
  .command('status')
  .description('show lag, backlog, failing events and the health of added subgraphs')
  .option('--wait', 'return when the backlog is drained')
  .action(async (options: object) => (await import('./commands/status.ts')).status(options));

program
  .command('explain')
  .description("say why a post is, or is not, in an account's feed")
  .argument('<account>', 'its id, or its handle with or without an @')
  .argument('<post>', "the post's id")
  .action(async (account: string, post: string) =>
    (await import('./commands/explain.ts')).explain(account, post),
  );

const webhooks = program
  .command('webhooks')
  .description('show, try and resend the deliveries to WEBHOOK_URLS');
const oneReceiver = new Option('--receiver <number>', 'only the first URL, or the second, and so on');
webhooks
  .command('status')
  .description('show whether each receiver is up, and what waits for it')
  .action(async () => (await import('./commands/webhooks.ts')).status());
webhooks
  .command('test')
  .description('send each receiver a signed webhook.test event; exit 1 unless all accept it')
  .addOption(oneReceiver)
  .action(async (options: object) => (await import('./commands/webhooks.ts')).test(options));
webhooks
  .command('replay')
  .description('send the logged events again, with the same ids')
  .requiredOption('--since <time>', 'such as 2030-01-31T12:00:00Z, or an age such as 2h')
  .addOption(oneReceiver)
  .action(async (options: { since: string }) =>
    (await import('./commands/webhooks.ts')).replaySince(options),
  );

program
  .command('audit')
  .description('compare the indexes, counts and timelines with the truth; exit 1 if a difference is left')
  .option('--repair', 'mend what differs')
  .action(async (options: object) => (await import('./commands/audit.ts')).audit(options));

program
  .command('rebuild')
  .description('make timelines refill from Postgres')
  .argument('[handle]', "one account's")
  .option('--all', "everyone's")
  .action(async (handle: string | undefined, options: object) =>
    (await import('./commands/rebuild.ts')).rebuild(handle, options),
  );

program
  .command('tune')
  .description('measure push and pull costs on this data and recommend FANOUT_THRESHOLD')
  .option('--reads-per-post <number>', 'feed reads for each post written', positive, 17.5)
  .action(async (options: { readsPerPost: number }) => (await import('./commands/tune.ts')).tune(options));

function explain(error: unknown): string {
  if (error instanceof UsageError) return error.message;
  const { message, code = '' } = describeError(error);
  if (error instanceof RedisOutage) return `Cannot use REDIS_URL. ${message}`;
  // A refused password (28), a missing database (3D) or a certificate that is not trusted.
  if (isOutage(error) || /^(28|3D)|CERT|SIGNATURE/.test(code) || /SSL|SASL/.test(message))
    return `Cannot use DATABASE_URL: ${message}`;
  return code ? message : String((error as Error).stack ?? error);
}

/** Runs the command that the arguments name. A failure sets the process's exit code. */
export async function run(args: string[]): Promise<void> {
  await program.parseAsync(args, { from: 'user' }).catch((error: unknown) => {
    console.error(`fanline: ${explain(error)}`);
    process.exitCode = 1;
  });
}
