import { pipeline } from 'node:stream/promises';
import type { BulkConnection, StagedValue } from '@fanline/platform';
import { from as copyFrom } from 'pg-copy-streams';

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };

function toCopyText(value: StagedValue): string {
  if (value === null) return '\\N';
  if (typeof value !== 'string' && !Array.isArray(value)) return String(value);
  const text = Array.isArray(value)
    ? `{${value.map((item) => `"${item.replaceAll(/["\\]/g, '\\$&')}"`).join()}}`
    : value;
  return text.replaceAll(/[\\\t\n\r]/g, (character) => ESCAPES[character] ?? '');
}

/** Streams batches of rows into a table. */
export function copyInto(
  client: BulkConnection,
  table: string,
  batches: AsyncIterable<StagedValue[][]> | Iterable<StagedValue[][]>,
): Promise<void> {
  async function* text(): AsyncGenerator<string> {
    for await (const rows of batches) yield rows.map((row) => `${row.map(toCopyText).join('\t')}\n`).join('');
  }
  return pipeline(text(), client.query(copyFrom(`COPY ${table} FROM STDIN`)));
}
