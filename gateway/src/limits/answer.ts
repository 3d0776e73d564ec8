import { WORK, type Meter } from '@fanline/platform';
import { overLimit } from './document.ts';

/** What a key or a value is taken to add to the JSON, besides the text in it. */
const PER_VALUE = 4;

/** Charges for writing the data as JSON, or refuses it. Aliases can repeat a long text so often that this would take seconds. */
export function checkAnswer(data: unknown, meter: Meter, mostMb: number): void {
  const most = mostMb * 1e6;
  let size = 0;
  const add = (value: unknown): void => {
    size += PER_VALUE;
    if (typeof value === 'string') size += value.length;
    else if (typeof value !== 'object' || size > most) return;
    else if (Array.isArray(value)) for (const item of value) add(item);
    else
      for (const key in value) {
        size += key.length;
        add(value[key as keyof object]);
      }
  };
  add(data);
  meter.charge(Math.min(size, most) * WORK.character);
  if (size > most)
    throw overLimit(`An answer may have at most ${mostMb} MB; ask for smaller pages or fewer fields`);
}
