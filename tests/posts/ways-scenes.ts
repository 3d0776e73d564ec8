// The two scenes in which every way to a post is tried: one around a public post, and one around a SPACE post.
import { cursorParts, encodeCursor } from '@fanline/platform';
import { parsePostId, postCursor } from '../../subgraphs/posts/src/hydration/key.ts';
import { endOfLog } from '../support/activity.ts';
import { ofUser } from '../support/client.ts';
import { PAGE, upsertSpaces } from '../support/spaces.ts';
import { FAR_OFF } from '../support/times.ts';

/** A public post that a page lists. The home feeds of `member` and `tagFollower` have it by the page and by its tag. */
export const IN_PUBLIC = {
  accounts: ['author', 'friend', 'follower', 'member', 'tagFollower', 'stranger'],
  settings: PAGE,
  async prepare(s) {
    await Promise.all([s.friend.follow(s.author), s.follower.follow(s.author), s.member.join(s.space)]);
    await Promise.all([s.author.setCloseFriend(s.friend), s.tagFollower.followTag(s.author.handle)]);
    return [{ spaceIds: [s.space.id, s.own.author.space.id] }, { spaceIds: [s.space.id] }];
  },
};

/** All begin as members, so that those who end outside have marks, replies and inbox items left. All follow the author and the tag. */
export const inSpace = (reading) => ({
  accounts: ['author', 'owner', 'moderator', 'member', 'outsider', 'requested', 'invited', 'banned'],
  settings: { reading },
  isSpacePost: true,
  async prepare(s) {
    for (const name of ['host', ...this.accounts]) {
      const role = { owner: 'OWNER', moderator: 'MODERATOR' }[name];
      await s.staff.setMembership(s.space, s[name], { state: 'MEMBER', role });
      await Promise.all([name === 'author' || s[name].follow(s.author), s[name].followTag(s.author.handle)]);
    }
    const placing = { spaceIds: [s.space.id], audience: 'SPACE' };
    return [placing, placing];
  },
});

/**
 * Everyone follows the host, who quotes the author's post, and reposts it if that can be. The author answers in the host's thread.
 * All vote in the post's poll. All but the author report the post, and staff label it.
 */
export async function makeScene(app, { sort, expiresAt }) {
  const [host, fan, ...accounts] = await app.signUpAll('host', 'fan', ...sort.accounts);
  const s = { app, host, fan, signedOut: app.signedOut, staff: app.staff, own: {} };
  const forEach = (work) => Promise.all(sort.accounts.map((name, at) => work(accounts[at], name)));
  await forEach(async (account, name) => {
    [s[name], s.own[name]] = [account, {}];
    await Promise.all([fan.follow(account), account.follow(host)]);
    s.own[name].space = await account.makeSpace('mine', PAGE, 'key');
  });
  const space = { name: `${host.handle.replace('_', '')}x`, isListed: true, ...sort.settings };
  [s.space] = await upsertSpaces(app.staff, [{ key: host.handle, space }], 'id key name');
  const [placingOfSecret, placingOfRoot] = await sort.prepare(s);
  await app.drain();
  s.beforeSecret = await endOfLog(app);
  const mentions = accounts
    .slice(1)
    .map(({ handle }) => `@${handle}`)
    .join(' ');
  s.words = `secret #${s.author.handle}!`;
  const poll = { options: ['yes', 'no'], closesAt: FAR_OFF };
  s.secret = await s.author.post(`${s.words} ${mentions}`, {
    clientId: 'key',
    poll,
    expiresAt,
    ...placingOfSecret,
  });
  const key = parsePostId(s.secret.id);
  s.aboveSecret = postCursor({ ...key, authorId: key.authorId + 1n });
  await app.drain();
  s.afterSecret = encodeCursor('event', BigInt(cursorParts('event', await endOfLog(app), 1)[0]) + 1n);
  s.root = await host.post('a question', placingOfRoot);
  s.secretReply = await s.author.reply(s.root, s.words, { kind: 'answer', expiresAt });
  s.answer = await host.reply(s.secretReply, 'thanks');
  s.quote = await host.post('look', { quoteId: s.secret.id });
  await app.staff.pin(s.secret, s.space);
  if (!sort.isSpacePost) await Promise.all([host.mark('repost', s.secret), s.author.pin(s.secret)]);
  [{ cursor: s.repostCursor }] = await host.edges(ofUser(host, 'posts', 'reposts: true'), 'cursor');
  await forEach(async (account, name) => {
    const own = s.own[name];
    own.reply = await account.reply(s.secret, 'mine');
    await Promise.all(['react', 'bookmark'].map((mutation) => account.mark(mutation, s.secret)));
    await account.vote(s.secret, [0]);
    if (name !== 'author') await account.report(s.secret);
    own.list = await account.makeList('author', s.author);
    own.itemId = (await account.edges('inbox LIST(types: [MENTIONED])', 'node { id }'))[0]?.node.id;
  });
  await app.staff.decide(s.secret, 'LABEL', { labels: ['reported'] });
  // This cannot wait for the revocation, because a worker must make its inbox item.
  if (s.invited)
    for (const state of ['NONE', 'INVITED']) await s.owner.setMembership(s.space, s.invited, { state });
  return s;
}

/** A cursor before the first post of a ranking. */
export async function startOfScroll(client) {
  const { endCursor } = (await client.ask('{ forYou(first: 1) { pageInfo { endCursor } } }')).forYou.pageInfo;
  return encodeCursor('for-you', cursorParts('for-you', endCursor)[0], 0);
}
