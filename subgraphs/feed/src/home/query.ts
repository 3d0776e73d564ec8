import type { Filter, Range } from '@fanline/posts';

/** One read of a home feed, whichever source answers it. */
export interface FeedQuery {
  readerId: bigint;
  /** The caller's. Each source checks that the reader's account still belongs to it. */
  subject: string;
  range: Range;
  filter: Filter;
  wanted: number;
  /** Whether the reader's own posts count. */
  withOwn: boolean;
  /** For a caller that keeps each post once itself, which costs far less than the rule against echoes. */
  withEchoes: boolean;
}
