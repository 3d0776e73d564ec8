import type { Platform, Statement } from '@fanline/platform';
import { feedsReaderSql } from '../visibility.ts';
import { FOLLOWING } from './edge.ts';

const readIds = (name: string, where: string): Statement<{ ids: string | null }> => ({
  name,
  text: `SELECT string_agg(other_id::text, ',') AS ids FROM relationships WHERE user_id = $1 AND ${where}`,
});
const readFollowed = readIds('read-followed-ids', `state = ${FOLLOWING}`);
const readFeeding = readIds('read-feeding-ids', feedsReaderSql('$2'));

const toIds = ([row]: { ids: string | null }[]): bigint[] => row?.ids?.split(',').map(BigInt) ?? [];

/** At most MAX_FOLLOWING of them, unless an import brought more. */
export const followedIds = ({ db }: Platform, userId: bigint): Promise<bigint[]> =>
  db.query(readFollowed, userId).then(toIds);

/** The followed accounts that are not muted now. */
export const feedingIds = ({ db }: Platform, userId: bigint): Promise<bigint[]> =>
  db.query(readFeeding, userId, new Date()).then(toIds);
