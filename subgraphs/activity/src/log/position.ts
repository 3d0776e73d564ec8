// A position is the time at which its event was logged, in Unix microseconds, or else just above the one before it. So
// a time names a place in the log, and a database that is restored from a backup gives out no position twice.

export const NOW_POSITION_SQL = '(extract(epoch FROM clock_timestamp()) * 1000000)::bigint';

export const positionAt = (time: Date): bigint => BigInt(time.getTime()) * 1000n;

export const timeAt = (position: bigint): Date => new Date(Number(position / 1000n));
