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

let parts = 0;
const statements = new Map<number, Statement<{ answers: unknown[][] }>>();

/** Each part's parameters are lists with an item for each call, and it gives a list of answers in that order. */
function statementFor(chosen: Part[]): Statement<{ answers: unknown[][] }> {
  const bits = chosen.reduce((sum, { bit }) => sum + bit, 0);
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

async function send(db: Database, turn: Map<Part, Calls>): Promise<void> {
  const chosen = [...turn].toSorted(([a], [b]) => a.bit - b.bit);
  const values: string[] = [];
  for (const [, { columns }] of chosen) for (const texts of columns) values.push(`{"${texts.join('","')}"}`);
  const asked = db.lookUp(statementFor(chosen.map(([part]) => part)), ...values);
  const rows = await asked.catch(() => null);
  for (const [index, [, { resolvers }]] of chosen.entries())
    for (const [at, resolve] of resolvers.entries()) resolve(rows ? rows[0]?.answers[index]?.[at] : asked);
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
    bit: 2 ** parts++,
    ...numbered({ name, types, text: `SELECT to_json((${text})) AS answer`, ofEach: true }),
  };
  const onCitus: Part['statement'] = elsewhere
    ? { name, text: part.statement.text, isUnsharded: true }
    : part.statement;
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
