import { expect, test } from 'vitest';
import { undescribedIn } from '../../scripts/undescribed.ts';

test('the check of the schema names each part with no description, or with its name for one', () => {
  const sdl = `
    scalar Time
    "A node." interface Node { "Opaque." id: ID }
    "Reads." type Query {
      bare: Int
      "The post's id." postId("From 0 to 100." first: Int, after: String): ID
      "How many follow it." followerCount: Int
    }
    "A new post." input Draft { text: String, " " kind: String }
    "Who may see it." enum Audience { "Everyone." PUBLIC, "Only me." ONLY_ME, FOLLOWERS }
    union Any = Query`;
  expect(undescribedIn(sdl)).toEqual([
    'Time',
    'Node',
    'Query.bare',
    'Query.postId',
    'Query.postId.after',
    'Draft.text',
    'Draft.kind',
    'Audience.ONLY_ME',
    'Audience.FOLLOWERS',
    'Any',
  ]);
});
