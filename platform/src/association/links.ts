// Reads single links from the forward table or the index.
import { defineRowLoader, type Loader } from '../graphql/loader.ts';
import { oncePer } from '../process/once-per.ts';
import { byKeys, type Statement } from '../postgres/statement.ts';
import { linkSql, partsOf, typesIn } from './association.ts';
import type { Association, Link, Side } from './association.ts';

/** The values that name a link to its loader. */
export const keyOfLink = ({ actor, target }: Pick<Link, 'actor' | 'target'>): string[] => [
  ...partsOf(actor),
  ...partsOf(target),
];

export const readLinksOf = (association: Association, side: Side): Statement<Link> =>
  byKeys<Link>(
    `read-${association.name}-${side}`,
    linkSql(association, side),
    association.tables[side],
    typesIn([...association.actor, ...association.target], side),
    undefined,
    side === 'index' ? association.actor.length : 0,
  );

export const linkLoadersOf = oncePer((association: Association): Record<Side, Loader<string[], Link>> => ({
  forward: defineRowLoader(readLinksOf(association, 'forward'), keyOfLink),
  index: defineRowLoader(readLinksOf(association, 'index'), keyOfLink),
}));
