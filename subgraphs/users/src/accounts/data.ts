import { defineRowLoader, type Audit, type Context } from '@fanline/platform';

const loadRow = defineRowLoader<[bigint], { id: bigint; data: string }>(
  {
    name: 'read-account-data',
    text: 'SELECT id, data FROM users WHERE id = ANY($1::bigint[]) AND data IS NOT NULL',
  },
  ({ id }) => [id],
);

export async function loadData(context: Context, id: bigint): Promise<unknown> {
  const row = await loadRow(context, [id]);
  return row && (JSON.parse(row.data) as unknown);
}

/** Deleting an account clears its data, unless a process of release 1 does the deleting during an upgrade. */
export const auditDeletedData: Audit = async ({ db }, userIds, repair) => {
  const where = { id: { in: userIds }, deleted: true, data: { not: null } };
  const left = await db.prisma.user.findMany({ where, select: { id: true } });
  if (repair && left.length > 0) await db.prisma.user.updateMany({ where, data: { data: null } });
  return left.map(({ id }) => ({
    kind: 'account-data',
    userId: id,
    detail: 'is still stored, though the account is deleted',
  }));
};
