// Postgres runs the statements between two Sync messages as one transaction, and answers them with one socket write. The
// driver sends a Sync after each statement, so a transaction of its own making needs BEGIN and COMMIT, and as many answers.
import pg from 'pg';
import { PARSERS } from './parsers.ts';
import { rowsOf } from './rows.ts';
import { toText, type Call, type Value } from './statement.ts';

/** What the driver has and its types leave out. */
type Connection = pg.Connection & { parsedStatements: Record<string, string> };

/** The driver keeps track of one statement's preparation for each Sync, so `inOneSync` takes only prepared ones. */
export const arePrepared = (client: pg.ClientBase, calls: Call[]): boolean =>
  calls.every(
    ([{ name }]) => name && name in ((client as pg.Client).connection as Connection).parsedStatements,
  );

/** Commits the calls together, and gives the rows of the last. The parameters of the others must be `Value`s. */
export const inOneSync = (client: pg.ClientBase, first: Call[], [last, ...values]: Call): Promise<object[]> =>
  new Promise<pg.QueryArrayResult | pg.QueryArrayResult[]>((resolve, reject) => {
    const config = { name: last.name, text: last.text, values, types: PARSERS, rowMode: 'array' };
    const query = new pg.Query(config, (error, results) => (error ? reject(error) : resolve(results)));
    const submitLast = query.submit.bind(query);
    query.submit = (connection) => {
      connection.stream.cork();
      for (const [{ name }, ...keys] of first) {
        connection.bind({ statement: name, values: (keys as Value[]).map(toText) }, true);
        connection.describe({ type: 'P' }, true);
        connection.execute({}, true);
      }
      const refusal = submitLast(connection);
      connection.stream.uncork();
      return refusal;
    };
    client.query(query);
  }).then((results) => rowsOf(Array.isArray(results) ? (results.at(-1) as pg.QueryArrayResult) : results));
