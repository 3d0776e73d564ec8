// The function through which many short reads reach one node of Citus in a single call. `node-reads.ts` explains why.
import pg from 'pg';
import { RELEASE } from './release.ts';

/** Each release has its own, and finishing an upgrade drops that of the release before. */
export const NODE_FUNCTION = `read_on_node_${RELEASE}`;

/**
 * Citus runs the function on the node that holds the account `anchor`. There it prepares the statements that the session
 * lacks, and runs each call. The answer is a JSON list with the text of each row, and a null after each call's rows.
 * It has the caller's own rights. Citus does not pass a session's settings on, so the function has its own.
 */
export const installNodeFunction = (schema: string): string[] => [
  `CREATE OR REPLACE FUNCTION ${NODE_FUNCTION}(anchor bigint, names text[], texts text[], calls text[]) RETURNS json
    LANGUAGE plpgsql SET search_path = ${pg.escapeIdentifier(schema)} SET TimeZone = 'UTC' SET DateStyle = 'ISO, YMD'
    SET standard_conforming_strings = on SET jit = off SET enable_seqscan = off SET enable_bitmapscan = off AS $$
  DECLARE
    command text;
    given record;
    answer text[] := '{}';
  BEGIN
    FOR command IN SELECT format('PREPARE %I AS %s', name, text) FROM unnest(names, texts) AS wanted (name, text)
      WHERE name <> ALL (array(SELECT name FROM pg_prepared_statements))
    LOOP
      EXECUTE command;
    END LOOP;
    FOREACH command IN ARRAY calls LOOP
      FOR given IN EXECUTE command LOOP
        answer := array_append(answer, given::text);
      END LOOP;
      answer := array_append(answer, NULL);
    END LOOP;
    RETURN to_json(answer);
  END $$`,
  `SELECT create_distributed_function('${NODE_FUNCTION}(bigint, text[], text[], text[])', 'anchor', colocate_with => 'users')`,
];

const FIELD = /(?:"([^"]*(?:""[^"]*)*)"|([^,)]*))[,)]/y;

/** The fields in the text of a row, such as `(1,,"a ""b""")`. One with no text at all is null. */
export function fieldsIn(row: string): (string | null)[] {
  const fields: (string | null)[] = [];
  FIELD.lastIndex = 1;
  for (let match; (match = FIELD.exec(row));)
    fields.push(match[1]?.replaceAll(/(["\\])\1/g, '$1') ?? (match[2] || null));
  return fields;
}
