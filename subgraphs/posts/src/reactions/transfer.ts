import { escapeLiteral, headers, type Transfer } from '@fanline/platform';
import { IS_REACTION_SQL } from '../marks/association.ts';
import { exportMarksSql, findNewMarks, STAGED_MARK, stageMark, storeMarks } from '../marks/bulk.ts';
import { kindsOf } from '../marks/settings.ts';
import { ACT_COLUMNS, findPostsOfActs } from '../posts/bulk-acts.ts';
import { timeOfMsSql } from '../posts/bulk.ts';
import { checkAnyReactionKind, checkReactionKind, DEFAULT_REACTION } from './kinds.ts';

export const reactionsTransfer: Transfer = {
  name: 'reactions',
  columns: { ...ACT_COLUMNS, kind: headers('type reaction emoji') },
  required: 2,
  isPair: false,
  staged: STAGED_MARK,
  stage(row, options) {
    // An export must import whole, whichever kinds this installation has.
    const check = options.isExport ? checkAnyReactionKind : checkReactionKind;
    return stageMark(row, check(options.config, row.text('kind')));
  },
  async load(session) {
    const skipped = await findPostsOfActs(session);
    // A file of likes says nothing about other reactions.
    const isOfFile = session.hasColumn('kind') ? IS_REACTION_SQL : `kind = '${DEFAULT_REACTION}'`;
    // An export must import whole. If it has two exclusive kinds, the audit says so.
    const { exclusive } = kindsOf(session.config);
    const isExclusive =
      exclusive.length > 1 && !session.isExport
        ? `kind IN (${exclusive.map(escapeLiteral).join()})`
        : undefined;
    if (isExclusive)
      await session.reject(`SELECT line, 'line ' || first || ' gives the same post another of EXCLUSIVE_REACTIONS from the same user'
        FROM (SELECT line, kind, first_value(line) OVER pair AS first, first_value(kind) OVER pair AS first_kind
          FROM (SELECT * FROM staged WHERE ${isExclusive}) AS staged JOIN (SELECT name, author_name, author_id, id FROM named_posts) AS posts
            ON (name, author_name) = (post, post_author) WINDOW pair AS (PARTITION BY user_name, author_id, id ORDER BY line)) AS given
        WHERE kind <> first_kind`);
    const tally = await findNewMarks(session, isOfFile, isExclusive);
    await storeMarks(session, 'new_marks', { since: timeOfMsSql('micros / 1000'), entryId: 'NULL::bigint' });
    return { ...tally, ...skipped };
  },
  exportSql: exportMarksSql('kind', IS_REACTION_SQL),
};
