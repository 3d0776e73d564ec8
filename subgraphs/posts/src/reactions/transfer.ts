import { headers, REACTION_KIND, type Transfer } from '@fanline/platform';
import { REPOST } from '../marks/association.ts';
import {
  exportMarksSql,
  findNewMarks,
  MARK_COLUMNS,
  STAGED_MARK,
  stageMark,
  storeMarks,
} from '../marks/bulk.ts';
import { checkReactionKind } from './react.ts';

export const reactionsTransfer: Transfer = {
  name: 'reactions',
  columns: { ...MARK_COLUMNS, kind: headers('type reaction emoji') },
  required: 2,
  isPair: false,
  staged: STAGED_MARK,
  stage(row, options) {
    const kind = row.text('kind');
    // An export must import whole, whichever kinds this installation has.
    const isKept = options.isExport && kind !== undefined && REACTION_KIND.test(kind);
    return stageMark(row, options, isKept ? kind : checkReactionKind(options.config, kind));
  },
  async load(session) {
    const tally = await findNewMarks(session, 'A reaction');
    const since = `date_trunc('milliseconds', to_timestamp(micros / 1000000) + micros % 1000000 * interval '1 microsecond')`;
    await storeMarks(session, 'new_marks', { since, entryId: 'NULL::bigint' });
    return tally;
  },
  exportSql: exportMarksSql('kind', `kind <> '${REPOST}'`),
};
