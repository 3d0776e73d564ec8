import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf, UsageError } from '@fanline/platform';

/** Reads ahead until `isEnough`, and returns those chunks with a stream that still starts at the beginning. */
export async function peek<Chunk>(
  source: AsyncIterable<Chunk>,
  isEnough: (chunks: Chunk[]) => boolean,
): Promise<[Chunk[], AsyncIterable<Chunk>]> {
  const rest = source[Symbol.asyncIterator]();
  const head: Chunk[] = [];
  while (!isEnough(head)) {
    const { done, value } = await rest.next();
    if (done) break;
    head.push(value);
  }
  async function* whole(): AsyncGenerator<Chunk> {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return [head, whole()];
}

/** The text after its first characters. */
export async function* without(length: number, text: AsyncIterable<string>): AsyncGenerator<string> {
  let left = length;
  for await (const chunk of text) {
    yield chunk.slice(left);
    left = Math.max(0, left - chunk.length);
  }
}

export const streamOf = (path: string): AsyncIterable<Buffer> =>
  path === '-' ? process.stdin : createReadStream(path);

async function* bytesOf(path: string, onRead?: (bytes: number) => void): AsyncGenerator<Buffer> {
  async function* raw(): AsyncGenerator<Buffer> {
    for await (const chunk of streamOf(path)) {
      onRead?.(chunk.length);
      yield chunk;
    }
  }
  try {
    const [head, bytes] = await peek(raw(), (chunks) => Buffer.concat(chunks).length >= 4);
    const magic = Buffer.concat(head).toString('latin1', 0, 4);
    if (magic === 'PK\x03\x04')
      throw new Error('it is a zip archive or a spreadsheet; unpack it, or save it as CSV');
    // The pipeline's last stream throws its errors, so the callback has nothing to do.
    yield* magic.startsWith('\x1f\x8b') ? pipeline(bytes, createGunzip(), () => {}) : bytes;
  } catch (error) {
    throw new UsageError(`cannot be read: ${messageOf(error)}`);
  }
}

const countLines = (text: string): number => text.split('\n').length - 1;

/** The file's text, with no BOM and with \n for every kind of line end. */
export async function* readText(
  path: string,
  encoding = 'utf-8',
  onRead?: (bytes: number) => void,
): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  let line = 1;
  let afterReturn = false;
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      // The first bytes of a chunk may be the rest of a good character.
      line += countLines(
        new TextDecoder(encoding)
          .decode(bytes)
          .replace(/^\uFFFD{1,3}(?!\uFFFD)/, line > 1 ? '' : '\uFFFD')
          .split('\uFFFD')[0] ?? '',
      );
      throw new UsageError(
        `line ${line}: the bytes are not ${encoding.toUpperCase()}; name the file's encoding with --encoding, such as windows-1252 or utf-16le`,
      );
    }
  };
  for await (const bytes of bytesOf(path, onRead)) {
    const raw = decode(bytes);
    const text = (afterReturn ? raw.replace(/^\n/, '') : raw).replaceAll(/\r\n?/g, '\n');
    afterReturn = raw.endsWith('\r');
    line += countLines(text);
    yield text;
  }
  decode();
}
