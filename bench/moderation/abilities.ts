import { REAL_PAGE, requireFullPage } from '../real-page.ts';
import { asking, warmUp, type Scene } from '../scene.ts';
import { inTurns } from '../turns.ts';

const WITH_ABILITIES = REAL_PAGE.replace(
  'myReactions',
  'can { reply quote repost react edit delete } labels myReactions',
);

export async function abilities({ fanline, tokens, report, size }: Scene): Promise<void> {
  const readers = tokens.slice(0, size.accounts / 5);
  const contenders = {
    selected: asking(fanline, readers, WITH_ABILITIES),
    without: asking(fanline, readers, REAL_PAGE),
  };
  await requireFullPage(contenders.selected);
  await warmUp(Object.values(contenders));
  const { selected, without } = await inTurns(contenders, size.seconds / 3, 9);
  const work = 'The real page with `can` and `labels`, beside it without';
  report.within(work, 'CPU ms', selected.cpuMs, without.cpuMs, 1.15);
}
