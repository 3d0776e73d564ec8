// The values of a JSON file that are its rows, read in a stream.
import { messageOf, UsageError } from '@fanline/platform';
import { Tokenizer, TokenParser, type ParsedElementInfo } from '@streamparser/json';
import { counted } from '../plurals.ts';
import { isFilled, linesOf, LONGEST_ROW } from './lines.ts';

export interface JsonValue {
  line: number;
  /** Undefined if the line is not valid JSON. */
  value: unknown;
  /** The line's text, in JSON Lines. */
  text?: string;
}

/** A whole number that JavaScript would round, such as a 64-bit id, stays as its digits. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(digits: string): number {
    const isTooLong = /^-?\d{16,}$/.test(digits) && !Number.isSafeInteger(Number(digits));
    return isTooLong ? (digits as unknown as number) : Number(digits);
  }
}

/** Calls `onValue` for each value at the JSONPath, and keeps nothing else. Documents may follow one another. */
function createParser(
  path: string,
  onValue: (found: ParsedElementInfo) => void,
): { write(text: string): void; end(): void } {
  const tokenizer = new ExactTokenizer();
  const parser = new TokenParser({ paths: [path], keepStack: false, separator: '' });
  tokenizer.onToken = (token) => parser.write(token);
  tokenizer.onEnd = () => parser.end();
  parser.onValue = onValue;
  return tokenizer;
}

function parseLine(text: string): unknown {
  let value: unknown;
  try {
    // The built-in parser is several times faster, and is exact unless the line has a long number.
    value = JSON.parse(text);
    if (/[:,[]\s*-?\d{16,}\s*[,\]}]/.test(text))
      createParser('$', (found) => (value = found.value)).write(text);
  } catch {
    return undefined;
  }
  return value;
}

export async function* valuesOfLines(text: AsyncIterable<string>): AsyncGenerator<JsonValue[]> {
  for await (const { first, lines } of linesOf(text))
    yield lines.flatMap((line, index) =>
      isFilled(line) ? { line: first + index, value: parseLine(line), text: line } : [],
    );
}

/** A row that `--rows` finds under a key has that key as `_key`, and the key at the path's last `*` as `_parent`. */
function withKeys({ value, key, stack }: ParsedElementInfo, parentDepth: number): unknown {
  const isObject = typeof value === 'object' && value !== null;
  return {
    ...(typeof key === 'string' && { _key: key }),
    ...(parentDepth > 0 && { _parent: stack[parentDepth]?.key }),
    ...(isObject ? (value as object) : { value }),
  };
}

/**
 * The members of the array or object at `path`, a list of keys; or with no path, each document. They are numbered from 1.
 * `isChosen` says that the user gave the path, so the file may have long parts that are passed over.
 */
export async function* valuesOfDocument(
  text: AsyncIterable<string>,
  { path, isChosen = false }: { path?: string[]; isChosen?: boolean },
): AsyncGenerator<JsonValue[]> {
  const values: JsonValue[] = [];
  const parentDepth = (path?.lastIndexOf('*') ?? -1) + 1;
  let [count, sinceLast] = [0, 0];
  const parser = createParser(path ? ['$', ...path, '*'].join('.') : '$', (found) => {
    values.push({ line: ++count, value: isChosen ? withKeys(found, parentDepth) : found.value });
  });
  const parse = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      // The parser also names a place in its current chunk, which says nothing about the file.
      const cause = messageOf(error).replace(/at chunk position .*"(\d+)"\) in state \w+/, 'near byte $1');
      throw new UsageError(
        `is not valid JSON, or is cut short, after ${counted(count, 'items')}: ${cause.slice(0, 200)}`,
      );
    }
  };
  for await (const chunk of text) {
    parse(() => parser.write(chunk));
    sinceLast = values.length > 0 ? 0 : sinceLast + chunk.length;
    if (!isChosen && sinceLast > 2 * LONGEST_ROW)
      throw new UsageError(
        `line ${count + 1}: a row may have at most ${LONGEST_ROW} characters; if the rows are under a key, name it with --rows`,
      );
    yield values.splice(0);
  }
  parse(() => parser.end());
  if (isChosen && count === 0) throw new UsageError(`has no rows at --rows ${path?.join('.') || '.'}`);
}
