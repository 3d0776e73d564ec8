import type { Platform } from '@fanline/platform';

/** The next accounts in id order, deleted ones too, for work that visits everyone. */
export async function accountIdsAfter({ db }: Platform, after: bigint, take: number): Promise<bigint[]> {
  const rows = await db.prisma.user.findMany({
    where: { id: { gt: after } },
    orderBy: { id: 'asc' },
    take,
    select: { id: true },
  });
  return rows.map((row) => row.id);
}
