import { Refusal, WORK, type Meter } from '@fanline/platform';
import { overLimit } from './document.ts';

/** What a key or a value is taken to add to the JSON, besides the text in it. */
const PER_VALUE = 4;

/** A gateway holds all of a subgraph's answers before it can measure its own, in which some of their keys are not. */
const MOST_IN_ALL = 3;

const TOO_LARGE = 'An answer may have at most';

/** A mutation's client must not take this for a refusal to write, or it would write twice. */
export const tooLarge = (mostMb: number, isMutation: boolean): Refusal =>
  isMutation
    ? new Refusal(
        'LIMIT_EXCEEDED',
        `${TOO_LARGE} ${mostMb} MB. The mutation's writes were made, so do not send it again`,
        { writesMade: true },
      )
    : overLimit(`${TOO_LARGE} ${mostMb} MB; ask for smaller pages or fewer fields`);

/** Whether a subgraph in another process has refused its part of an answer for its size. */
export const isTooLarge = ({ message }: Error): boolean => message.startsWith(TOO_LARGE);

/** Charges for writing the data as JSON. False if it is too large: aliases can repeat a text so often that writing takes seconds. */
export function chargeAnswer(data: unknown, meter: Meter, mostMb: number): boolean {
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
  meter.answered += size;
  return size <= most && meter.answered <= MOST_IN_ALL * most;
}
