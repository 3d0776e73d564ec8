// An association with a table of `days` also counts each target's actors by the UTC day on which their links began. Its
// index then has the column `since_before`. Those counts serve the inbox, and are kept as long as its items.
import type { Config } from '../settings/config.ts';
import { oncePer } from '../process/once-per.ts';
import type { Expiry } from '../postgres/expiry.ts';
import { namesIn, type Association } from './association.ts';

export const DAY_MS = 86_400_000;

/** Days since 1970. */
export const dayOf = (time: Date): number => Math.floor(time.getTime() / DAY_MS);
export const daySql = (time: string): string => `floor(extract(epoch FROM ${time}) / ${DAY_MS / 1000})::int`;

export const firstCountedDay = ({ INBOX_DAYS }: Config): number => dayOf(new Date()) - INBOX_DAYS - 1;

/** The counts by day, as those of an association whose targets end with the day. It serves for nothing but counts. */
export const byDay = oncePer((association: Association): Association => ({
  ...association,
  name: `${association.name}-day`,
  countedBy: undefined,
  sharedRowsOf: undefined,
  tables: { ...association.tables, counts: association.tables.days },
  target: [...association.target, { type: 'int', forward: 'day', index: 'day' }],
}));

export const expiryOfDays = (association: Association): Expiry => ({
  key: [...namesIn(byDay(association).target, 'index'), 'slot'],
  column: 'day',
  before: firstCountedDay,
});
