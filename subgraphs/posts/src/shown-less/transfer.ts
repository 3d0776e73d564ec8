import { defineChoicesTransfer } from '../posts/bulk-choices.ts';
import { MOST_SHOWN_LESS, shownLessGate } from './rows.ts';

export const shownLessTransfer = defineChoicesTransfer({
  table: 'shown_less',
  timeColumn: 'shown_less_at',
  gate: shownLessGate,
  bound: {
    most: MOST_SHOWN_LESS,
    fault: `an account may ask to see less of at most ${MOST_SHOWN_LESS} posts`,
  },
});
