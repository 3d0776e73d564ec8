// How files spell an audience.
import type { ImportRow } from '@fanline/platform';
import { AUDIENCES, type Audience } from '../policy/audience.ts';

// An app's word that could mean two audiences, such as `friends`, is refused.
const WORDS: [RegExp, Audience | null][] = [
  [/^(public|everyone|everybody|anyone|all|world|open|visible)$/i, 'PUBLIC'],
  [/^followers([ _-]?only)?$/i, 'FOLLOWERS'],
  [/^close[ _-]?friends$/i, 'CLOSE_FRIENDS'],
  [/^only[ _-]?me$/i, 'ONLY_ME'],
  [/^space$/i, 'SPACE'],
  [/^null$/i, null],
];

export const audienceIn = (row: ImportRow, column: string): Audience | null =>
  row.choice(column, WORDS, 'PUBLIC, FOLLOWERS, CLOSE_FRIENDS, ONLY_ME or SPACE');

export const audienceNameSql = (number: string): string => `('{${AUDIENCES.join()}}'::text[])[${number} + 1]`;
