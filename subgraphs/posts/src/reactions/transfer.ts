import { headers, type Transfer } from '@fanline/platform';
import { REPOST } from '../marks/association.ts';
import { exportMarksSql, findNewMarks, STAGED_MARK, stageMark, storeMarks } from '../marks/bulk.ts';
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
    const isOfFile = session.hasColumn('kind') ? `kind <> '${REPOST}'` : `kind = '${DEFAULT_REACTION}'`;
    const tally = await findNewMarks(session, isOfFile);
    await storeMarks(session, 'new_marks', { since: timeOfMsSql('micros / 1000'), entryId: 'NULL::bigint' });
    return { ...tally, ...skipped };
  },
  exportSql: exportMarksSql('kind', `kind <> '${REPOST}'`),
};
