import { END_OF_TIME, RowFault } from '@fanline/platform';
import { Ambiguity, quote, type CellOptions } from './cells.ts';

export const UTC_OFFSET = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?(?::([0-5]\d))?$/;
const DATE_TIME =
  /^(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})(?:[T, ]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AP]M)?)? ?(Z|UTC|GMT|[+-][\d:]+)?$/i;
const BASIC_ISO = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/;

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
// Twitter's `Mar 04 05:06:07 +0000 2024`, then `March 4, 2024 …`, then `4 Mar 2024 …`.
const NAMED_MONTHS = [
  /^(?<month>[a-z]+) +(?<day>\d\d?)(?<rest> \d\d?:.*) (?<year>\d{4})$/i,
  /^(?<month>[a-z]+)\.? (?<day>\d\d?)(st|nd|rd|th)?,? (?<year>\d{4})(?<rest>.*)$/i,
  /^(?<day>\d\d?)(st|nd|rd|th|\.)?[ -](?<month>[a-z]+)[.,]?[ -](?<year>\d{4})(?<rest>.*)$/i,
];

/** Writes a date whose month has its English name with the year first. Any other text stays as it is. */
function withMonthNumber(text: string): string {
  const bare = text.replace(WEEKDAY, '');
  const {
    year,
    month = '',
    day,
    rest = '',
  } = NAMED_MONTHS.map((form) => form.exec(bare)).find(Boolean)?.groups ?? {};
  const number = MONTHS.findIndex((name) => month.length >= 3 && name.startsWith(month.toLowerCase())) + 1;
  // JavaScript ends a time with the zone's name, and Firestore's console starts one with "at".
  return number > 0 ? `${year}-${number}-${day}${rest.replace(/^ at\b/, '').replace(/ \(.*\)$/, '')}` : text;
}

function fromNumber(column: string, text: string, { timeUnit }: CellOptions): number {
  const number = Number(text);
  // Unix seconds have 9 or 10 digits since 1973, and milliseconds 13 since 2001; 20240304 and 202403041200 have neither.
  if (!timeUnit && (number < 1e8 || (number >= 1e10 && number < 1e12))) {
    throw new Ambiguity(
      `${column} ${text} may be a date or a Unix time; write dates as 2024-03-04, or pass --time-unit s or ms`,
    );
  }
  return (timeUnit ?? (number < 1e11 ? 's' : 'ms')) === 's' ? number * 1000 : number;
}

function offsetMs(zone: string): number {
  if (/^(Z|UTC|GMT)$/i.test(zone)) return 0;
  const [, sign, hours, minutes = 0, seconds = 0] = UTC_OFFSET.exec(zone) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000;
}

function fromDate(column: string, text: string, { dateOrder, utcOffset = 'Z' }: CellOptions): number {
  const match =
    DATE_TIME.exec(text) ??
    DATE_TIME.exec(
      withMonthNumber(text.replaceAll(/\s/g, ' '))
        .replace(BASIC_ISO, '$1-$2-$3T$4:$5:$6')
        .replace(
          /(?:UTC|GMT)([+-])(\d\b)?/,
          (_, sign: string, hour?: string) => sign + (hour ? `0${hour}` : ''),
        ),
    );
  if (!match) return NaN;
  const [, a = '', , b, c = '', hours = 0, minutes = 0, seconds = 0, fraction = '0', half, zone = utcOffset] =
    match;
  if (a.length < 4 && c.length < 4) return NaN;
  if (a.length < 4 && !dateOrder) {
    throw new Ambiguity(
      `${column} ${text} may have the day or the month first; pass --date-order dmy or mdy`,
    );
  }
  const [year = 0, month = 0, day = 0] = (
    a.length === 4 ? [a, b, c] : dateOrder === 'dmy' ? [c, b, a] : [c, a, b]
  ).map(Number);
  const hour = half ? (Number(hours) % 12) + (half.toUpperCase() === 'PM' ? 12 : 0) : Number(hours);
  const time = new Date(Date.UTC(year, month - 1, day, hour, Number(minutes), Number(seconds)));
  const exists =
    time.getUTCFullYear() === year &&
    time.getUTCMonth() === month - 1 &&
    time.getUTCDate() === day &&
    Number(minutes) < 60 &&
    Number(seconds) < 60;
  return exists ? time.getTime() - offsetMs(zone) + Number(`0.${fraction.slice(0, 6)}`) * 1000 : NaN;
}

/** Unix milliseconds, with the microseconds as a fraction. */
export function toTime(column: string, value: unknown, options: CellOptions): number {
  const text = typeof value === 'number' || typeof value === 'string' ? String(value).trim() : '';
  const ms = /^\d+(\.\d+)?$/.test(text) ? fromNumber(column, text, options) : fromDate(column, text, options);
  if (Number.isNaN(ms))
    throw new RowFault(
      `${column} ${quote(value)} is not a time; use ISO 8601, or Unix seconds or milliseconds`,
    );
  if (ms < 0 || ms > END_OF_TIME)
    throw new RowFault(`${column} ${quote(value)} is before 1970 or after 9999`);
  return ms;
}
