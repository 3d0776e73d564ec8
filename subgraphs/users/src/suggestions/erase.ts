import type { SweepStep } from '@fanline/platform';

export const eraseSuggestions: SweepStep = {
  name: 'suggestions',
  async run({ db }, { userId }) {
    await db.prisma.suggestion.deleteMany({ where: { userId } });
    return null;
  },
};
