import { gql, type DocumentNode } from '@apollo/client';
import type { Fanline } from '../fanline.ts';
import { FILTERED_LISTS } from './relationships.ts';

/** Each updates `mutedWords` in the cache and reads the feeds again, or rejects with a `Problem`. */
export interface MutedWordActions {
  muteWord: (text: string, until?: Date) => Promise<void>;
  unmuteWord: (text: string) => Promise<void>;
}

const MUTED_WORDS = gql`
  query FanlineMutedWords {
    mutedWords {
      text
      until
    }
  }
`;

const mutationOf = (field: string, declared = '', passed = ''): DocumentNode =>
  gql(`mutation Fanline_${field}($text: String! ${declared}) {
    result: ${field}(text: $text ${passed}) { mutedWords { text until } }
  }`);

export function mutedWordActions(fanline: Fanline): MutedWordActions {
  async function change(mutation: DocumentNode, variables: { text: string; until?: string }): Promise<void> {
    await fanline.write<{ result: { mutedWords: unknown[] } }, typeof variables>({
      mutation,
      variables,
      target: 'mutedWords',
      update: (cache, { result }) =>
        cache.writeQuery({ query: MUTED_WORDS, data: { mutedWords: result.mutedWords } }),
      rereads: FILTERED_LISTS,
    });
  }
  return {
    muteWord: (text, until) =>
      change(mutationOf('muteWord', '$until: DateTime', 'until: $until'), {
        text,
        until: until?.toISOString(),
      }),
    unmuteWord: (text) => change(mutationOf('unmuteWord'), { text }),
  };
}
