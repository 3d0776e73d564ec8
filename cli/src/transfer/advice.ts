// Messages give advice as for one file. Under `import all`, some flags need the file's kind, and some cannot be used.
import type { Transfer } from '@fanline/platform';
import type { ImportOptions } from './options.ts';

const LIST_FLAG = /(--(?:ignore-|extra-)?columns) ([\p{L}\p{N}_=,]+)/gu;
const FLAG_OF_ONE_FILE = /--(as|rows|no-header|encoding)\b/;

/** Rewrites the flags in a message so that they work in the command that was run. */
export function fitAdvice(
  text: string,
  { kind, path, options }: { kind: Transfer; path: string; options: ImportOptions },
): string {
  if (!options.isFolder) return text;
  const fitted = text
    .replace('--rejects FILE', '--rejects FOLDER')
    .replaceAll(LIST_FLAG, (whole, flag: string, list: string) => {
      // In "--columns takes pairs", the flag is the subject of a sentence.
      const isValue =
        flag === '--columns' ? list.includes('=') : flag === '--ignore-columns' || list === 'data';
      return isValue ? `${flag} ${list.replaceAll(/[^,]+/g, `${kind.name}.$&`)}` : whole;
    });
  return FLAG_OF_ONE_FILE.test(text) && !text.includes('import it as')
    ? `${text} (for that, import this file on its own: \`fanline import ${kind.name} ${path}\`)`
    : fitted;
}
