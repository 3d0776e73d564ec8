// Runs in a thread with a cap on its memory, which `capped.ts` starts and stops. It answers each message with a parser's result.
import { parentPort } from 'node:worker_threads';
import { UsageError } from '@fanline/platform';
import { TRANSFERS } from '../../cli/src/features.ts';
import { openRecords } from '../../cli/src/transfer/reading/records.ts';
import { mentionsIn, possibleHandles, toBinding } from '../../subgraphs/posts/src/text/mentions.ts';
import { matcherOf } from '../../subgraphs/posts/src/muted-words/match.ts';
import { toKey } from '../../subgraphs/posts/src/muted-words/spelling.ts';
import { tagsIn } from '../../subgraphs/posts/src/tags/find.ts';

async function* inChunks(text, length) {
  for (let at = 0; at < text.length; at += length) yield text.slice(at, at + length);
}

const PARSERS = {
  tags: tagsIn,

  /** As if every handle in the text had an account. */
  mentions(text, areHandlesWide) {
    const mentions = possibleHandles(text, areHandlesWide).map((handle, userId) =>
      toBinding({ handle, userId }),
    );
    return mentionsIn({ text, mentions });
  },

  isMuted: (text, word) => matcherOf([toKey(word)])({ text, mediaIds: [], attachments: null, poll: null }),

  /** The rows, or the message with which the file is refused. */
  async file(kindName, text, options, chunkLength) {
    const file = { path: 'file', kind: TRANSFERS.find(({ name }) => name === kindName), isExport: false };
    const rows = [];
    try {
      const { batches } = await openRecords(inChunks(text, chunkLength), file, options, () => {});
      for await (const batch of batches)
        for (const { line, cells, fault } of batch) rows.push([line, fault ?? cells]);
      return { rows: JSON.stringify(rows) };
    } catch (error) {
      if (error instanceof UsageError) return { refusal: error.message };
      throw error;
    }
  },
};

parentPort.on('message', ([name, ...input]) => {
  void Promise.resolve(PARSERS[name](...input)).then((result) => parentPort.postMessage(result));
});
