import type { Ask } from './api.ts';
import { PERSON, type Person } from './parts/person.tsx';

const KEYS = ['id', 'handle', 'subject'] as const;

const EXACT = `query ($id: ID!, $text: String!) {
  id: user(id: $id) { ${PERSON} }
  handle: user(handle: $text) { ${PERSON} }
  subject: user(subject: $text) { ${PERSON} }
}`;

export interface Match {
  person: Person;
  by: (typeof KEYS)[number][];
}

/** The accounts that have the text as id, handle or subject. There can be several, since users choose their handles. */
export async function exactMatches(ask: Ask, text: string): Promise<Match[]> {
  const found = await ask<Record<(typeof KEYS)[number], Person | null>>(EXACT, { id: text, text });
  const people = new Map(KEYS.flatMap((key) => (found[key] ? [[found[key].id, found[key]] as const] : [])));
  return [...people.values()].map((person) => ({
    person,
    by: KEYS.filter((key) => found[key]?.id === person.id),
  }));
}
