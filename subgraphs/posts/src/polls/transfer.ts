import { headers, RowFault, type BulkSession, type Transfer } from '@fanline/platform';
import { BALLOT, IS_BALLOT_SQL } from '../marks/ballots.ts';
import { exportMarksSql, findNewMarks, STAGED_MARK, stageMark, storeMarks } from '../marks/bulk.ts';
import { ACT_COLUMNS, findPostsOfActs } from '../posts/bulk-acts.ts';
import { timeOfMsSql } from '../posts/bulk.ts';
import { joinNamedSql } from '../posts/references.ts';

const { user, post, ...optionalColumns } = ACT_COLUMNS;

/** An app's table often has a row for each chosen option. This keeps a voter's first row in a poll, with the whole ballot, and counts the others. */
async function mergeBallots(session: BulkSession): Promise<number> {
  await session.derive(
    'polls',
    `SELECT author_id, id, json_array_length(poll::json -> 'options') AS size, (poll::json ->> 'isMultiple')::boolean AS is_multiple
    FROM (SELECT DISTINCT author_id, id FROM named_posts) AS named JOIN posts USING (author_id, id)`,
  );
  await session.derive(
    'choices',
    `SELECT line, user_name, author_id, id, choice::int FROM staged ${joinNamedSql('post')}, unnest(options) AS choice`,
  );
  await session.derive(
    'ballots',
    `SELECT line, first, kind, size, is_multiple, highest, chosen FROM (SELECT DISTINCT line, user_name, author_id, id FROM choices) AS lines
      JOIN (SELECT user_name, author_id, id, '${BALLOT}' || string_agg(DISTINCT choice::text, ',' ORDER BY choice::text) AS kind,
        min(line) AS first, max(choice) AS highest, count(DISTINCT choice) AS chosen FROM choices GROUP BY 1, 2, 3) AS merged USING (user_name, author_id, id)
      JOIN polls USING (author_id, id)`,
  );
  await session.reject(`SELECT line, fault FROM (SELECT line, CASE WHEN size IS NULL THEN 'post has no poll'
    WHEN highest >= size THEN 'this user chose option ' || highest || ', and the poll has 0 to ' || size - 1 || '; options are counted from 0'
    WHEN chosen > 1 AND NOT is_multiple THEN 'this user chose ' || chosen || ' options, and the poll takes one' END AS fault
    FROM ballots) AS checked WHERE fault IS NOT NULL`);
  await session.run('UPDATE staged SET kind = ballots.kind FROM ballots WHERE staged.line = ballots.line');
  return session.run(
    'DELETE FROM staged USING ballots WHERE staged.line = ballots.line AND ballots.line > first',
  );
}

export const votesTransfer: Transfer = {
  name: 'votes',
  columns: {
    user: [...user, 'voter', 'voterid'],
    post,
    options: headers('option choice choices optionindex'),
    ...optionalColumns,
  },
  required: 3,
  isPair: false,
  staged: { ...STAGED_MARK, options: 'text[]' },
  stage(row) {
    const options = row.list('options');
    if (options.length === 0 || !options.every((option) => /^\d$/.test(option)))
      throw new RowFault("options must be one or more positions among the poll's options, from 0 to 9");
    return [...stageMark(row, BALLOT), options];
  },
  async load(session) {
    const skipped = await findPostsOfActs(session);
    const merged = await mergeBallots(session);
    const tally = await findNewMarks(session, IS_BALLOT_SQL, IS_BALLOT_SQL);
    await storeMarks(session, 'new_marks', { since: timeOfMsSql('micros / 1000'), entryId: 'NULL::bigint' });
    return { ...tally, 'rows merged into a vote': merged, ...skipped };
  },
  exportSql: exportMarksSql(
    `string_to_array(substr(kind, ${BALLOT.length + 1}), ',')::int[] AS options`,
    IS_BALLOT_SQL,
  ),
};
