import type { EventKind } from '@fanline/platform';

/** One batch of a long job, which goes on after this id. */
export type Sweep = { after: string };

export type EdgeChange = { other: string; state: number; sinceMs: number | null; version: number };

/** Belongs to the follower. */
export const edgeChanged: EventKind<EdgeChange> = { name: 'edge-changed' };

/** Belongs to the followed account, whose index has just taken the follow. The feed consumes it. */
export const followIndexed: EventKind<{ follower: string }> = { name: 'follow-indexed' };

export const wentPublic: EventKind<Sweep> = { name: 'went-public' };

export const accountDeleted: EventKind<Sweep & { side: string }> = { name: 'account-deleted' };

/** The posts subgraph consumes it. */
export const authorDeleted: EventKind<Record<string, never>> = { name: 'author-deleted' };
