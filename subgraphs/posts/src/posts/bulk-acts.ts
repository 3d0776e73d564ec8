// An act is something that an account has done to a post, such as a reaction. The imports of all acts start alike.
import { CREATED_AT_HEADERS, headers, RowFault } from '@fanline/platform';
import type { BulkSession, ImportRow, StagedValue, Tally } from '@fanline/platform';
import { NAME_TYPE } from '@fanline/users';
import { findNamedPosts, referenceIn, rejectUnknownPosts, stagedReference } from './references.ts';

export const ACT_COLUMNS = {
  user: headers('userid accountid subject'),
  post: headers('postid statusid tweetid'),
  created_at: CREATED_AT_HEADERS,
  post_author: ['postauthorid'],
};

export const STAGED_ACT = { user_name: NAME_TYPE, ...stagedReference('post'), micros: 'bigint' };

export function stageAct(row: ImportRow): StagedValue[] {
  const [user, post, ms] = [row.name('user'), referenceIn(row, 'post'), row.pastMs('created_at')];
  if (post[0] === null) throw new RowFault('post is missing');
  return [user, ...post, ms === null ? null : Math.round(ms * 1000)];
}

/** Finds the post of each staged row, for `joinNamedSql('post')`. Rows whose post is deleted are left out and counted. */
export async function findPostsOfActs(session: BulkSession): Promise<Tally> {
  await findNamedPosts(session, ['post']);
  await rejectUnknownPosts(session, 'post');
  const gone = await session.run(`DELETE FROM staged USING named_posts
    WHERE (name, author_name) = (post, post_author) AND is_gone IS NOT FALSE`);
  return { 'of deleted posts skipped': gone };
}
