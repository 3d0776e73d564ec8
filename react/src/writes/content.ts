export type Audience = 'PUBLIC' | 'FOLLOWERS' | 'CLOSE_FRIENDS' | 'ONLY_ME';

export interface PostChanges {
  text?: string;
  audience?: Audience;
  mediaIds?: string[];
  data?: Record<string, unknown> | null;
}
