// A vote in a poll is one mark, whose kind names all the options that the voter chose. So a voter is counted once, and an
// option's count is the sum of the kinds that name it. No kind of reaction has a space.
export const BALLOT = 'vote ';

/** The options must be different, and ascending. */
export const ballotOf = (options: number[]): string => BALLOT + options.join();

export const isBallot = (kind: string): boolean => kind.startsWith(BALLOT);

export const optionsIn = (ballot: string): number[] => ballot.slice(BALLOT.length).split(',').map(Number);

export const IS_BALLOT_SQL = `kind LIKE '${BALLOT}%'`;
