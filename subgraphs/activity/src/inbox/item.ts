import type { Actors } from './actors.ts';
import type { Row } from './rows.ts';
import type { OpenTopic } from './topic.ts';

/** A row as the rules show it. */
export interface Item extends Row {
  topic: OpenTopic;
  post: OpenTopic['post'];
  actors: Actors;
  isUnread: boolean;
  /** Of an APP item, as JSON text. */
  data: string | null;
}
