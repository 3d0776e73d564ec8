// A page asks for several small things about its reader, and each costs less than a statement does. So on plain Postgres,
// all such reads of one turn of the event loop are a single statement, whichever features and requests they come from.
import { inThisTurn } from '../process/batch.ts';
import { oncePer } from '../process/once-per.ts';
import type { Database } from './database.ts';
import { numbered, type NamedSql, type Numbered } from './named.ts';
import { toText, type Statement, type Value } from './statement.ts';

export type OwnRead<Answer> = (db: Database, values: Record<string, Value>) => Promise<Answer | null>;

interface Part extends Numbered<{ answer: unknown }> {
  /** Its own power of two. */
  bit: number;
}

interface Calls {
  /** For each parameter, its text in each call. */
  columns: string[][];
  resolvers: ((answer: unknown) => void)[];
}

const parts: Part[] = [];

/**
 * Each connection keeps a plan for each set of parts that has a statement. Any other set is sent as that of all parts, which
 * costs more. A server's start brings many rare sets, so half of the room is kept for those that prove common.
 */
const [MOST_SETS, COMMON_AFTER] = [64, 100];
type Combined = Statement<{ answers: unknown[][] }>;
const statementsOf = oncePer((_primary: Database) => new Map<number, Combined>());
const usesOf = oncePer((_primary: Database) => new Map<number, number>());

const bitsOf = (some: Part[]): number => some.reduce((sum, { bit }) => sum + bit, 0);

/** Each part's parameters are lists with an item for each call, and it gives a list of answers in that order. */
function statementFor(chosen: Part[], statements: Map<number, Combined>): Combined {
  const bits = bitsOf(chosen);
  let statement = statements.get(bits);
  if (statement) return statement;
  let parameters = 0;
  const lists = chosen.map(({ statement: { text }, types }) => {
    const given = types.map((type) => `$${++parameters}::${type.endsWith('[]') ? 'text' : type}[]`);
    const names = types.map((_type, at) => `p${at + 1}`);
    return `array(${text.replaceAll(/\$(\d+)/g, 'call.p$1')} FROM unnest(${given.join()}) AS call (${names.join()}))`;
  });
  statement = { name: `own-reads-${bits}`, text: `SELECT json_build_array(${lists.join()}) AS answers` };
  statements.set(bits, statement);
  return statement;
}

function getsStatement(primary: Database, bits: number): boolean {
  const [statements, uses] = [statementsOf(primary), usesOf(primary)];
  if (statements.has(bits) || statements.size < MOST_SETS / 2) return true;
  if (statements.size >= MOST_SETS) return false;
  const count = (uses.get(bits) ?? 0) + 1;
  uses.set(bits, count);
  return count >= COMMON_AFTER;
}

async function send(db: Database, turn: Map<Part, Calls>): Promise<void> {
  const statements = statementsOf(db.primary);
  const called = parts.filter((part) => turn.has(part));
  const chosen = getsStatement(db.primary, bitsOf(called)) ? called : [...parts];
  const values: string[] = [];
  for (const part of chosen)
    values.push(
      ...(turn.get(part)?.columns.map((texts) => `{"${texts.join('","')}"}`) ?? part.types.map(() => '{}')),
    );
  const asked = db.lookUp(statementFor(chosen, statements), ...values);
  const rows = await asked.catch(() => null);
  // After a failure, each caller gets the rejected promise.
  for (const [index, part] of chosen.entries())
    for (const [at, resolve] of turn.get(part)?.resolvers.entries() ?? [])
      resolve(rows ? rows[0]?.answers[index]?.[at] : asked);
}

const waitingOf = oncePer((_db: Database) => ({ turn: new Map<Part, Calls>() }));

/**
 * `text` is a query for one value, which arrives as JSON, so an id in it must be text. Its parameters are ids, lists of ids,
 * numbers and times. The first names the owner of all the rows that it reads, unless `elsewhere` says where Citus has them.
 */
export function defineOwnRead<Answer>(
  { name, types, text }: Pick<NamedSql, 'name' | 'types' | 'text'>,
  elsewhere?: 'coordinator',
): OwnRead<Answer> {
  const part: Part = {
    bit: 2 ** parts.length,
    ...numbered({ name, types, text: `SELECT to_json((${text})) AS answer`, ofEach: true }),
  };
  const onCitus: Part['statement'] = elsewhere
    ? { name, text: part.statement.text, isUnsharded: true }
    : part.statement;
  parts.push(part);
  return (db, byName) => {
    const values = part.valuesIn(byName) as Value[];
    if (!db.isPlain)
      return db.lookUp(onCitus, ...values).then(([row]) => (row?.answer ?? null) as Answer | null);
    const waiting = waitingOf(db);
    if (waiting.turn.size === 0)
      inThisTurn(() => {
        void send(db, waiting.turn);
        waiting.turn = new Map();
      });
    let calls = waiting.turn.get(part);
    if (!calls) waiting.turn.set(part, (calls = { columns: values.map(() => []), resolvers: [] }));
    for (const [at, value] of values.entries()) calls.columns[at]?.push(toText(value));
    return new Promise((resolve) => calls.resolvers.push(resolve as (answer: unknown) => void));
  };
}
