import { feed } from '@fanline/feed';
import type { Subgraph } from '@fanline/platform';
import { posts } from '@fanline/posts';
import { users } from '@fanline/users';

export const SUBGRAPHS: Subgraph[] = [users, posts, feed];
