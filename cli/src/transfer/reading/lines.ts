import { UsageError } from '@fanline/platform';

/** It has room for the longest post, with each character escaped as JSON may escape an emoji. */
export const LONGEST_ROW = 2_000_000;

export const isComment = (line: string): boolean => /^\s*(#|%|\/\/)/.test(line);

/** What a database's console prints around a table: a rule such as `----+----`, a count such as `(2 rows)`, or the time taken. */
export const isTableFrame = (line: string): boolean =>
  /^([+|:]?[-=]{2}[-=+|:,\s]*|\(\d+ rows?( affected)?\)|\d+ rows? (in set|selected)\b[^,;|\t]*|Time: [\d.,]+ ms( \(.*\))?)$/.test(
    line.trim(),
  );

export const isFilled = (line: string): boolean =>
  line.trim() !== '' && !isComment(line) && !isTableFrame(line);

/** Names the line in whatever stops the work. */
export function atLine<Result>(line: number, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`line ${line}: ${error.message}`) : error;
  }
}

/** Whole lines in batches, each with the number of its first. */
export async function* linesOf(
  text: AsyncIterable<string>,
): AsyncGenerator<{ first: number; lines: string[] }> {
  let [first, rest] = [1, ''];
  for await (const chunk of text) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield { first, lines };
    first += lines.length;
    if (rest.length > LONGEST_ROW)
      throw new UsageError(`line ${first}: a row may have at most ${LONGEST_ROW} characters`);
  }
  yield { first, lines: [rest] };
}
