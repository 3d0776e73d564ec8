// `fanline dev` hands out tokens for a few demo accounts. Replace this file with your identity provider.
import type { GetToken } from 'fanline/react';

type Answer = { subject: string; token: string }[] | { message: string };

let tokens = new Map<string, string>();

export async function loadSubjects(): Promise<string[]> {
  const answer = (await (await fetch('accounts.json')).json()) as Answer;
  if ('message' in answer) throw new Error(answer.message);
  tokens = new Map(answer.map(({ subject, token }) => [subject, token]));
  return [...tokens.keys()];
}

export const tokenGetterOf =
  (subject: string): GetToken =>
  async ({ renew }) => {
    if (renew) await loadSubjects();
    return tokens.get(subject);
  };
