export interface Vote {
  postId: string;
  authorId: string;
  voterId: string;
  label: string;
}

/** Latest first, and in memory. A real service has a table with these columns. */
export const votes: Vote[] = [];

export function removeVotes(isGone: (vote: Vote) => boolean): void {
  votes.splice(0, votes.length, ...votes.filter((vote) => !isGone(vote)));
}
