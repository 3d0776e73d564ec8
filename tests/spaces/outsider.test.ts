import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { PAGE, SECRET, spaceWith } from '../support/spaces.ts';

const app = useApp();

const TEXTS = '{ edges { node { text } } pageInfo { hasNextPage endCursor } }';

test.each([
  ['a club', {}],
  ['a secret space', SECRET],
])('nothing tells an outsider of a post in %s', async (_name, settings) => {
  const [space, author, member] = await spaceWith(app, settings, 'member');
  const outsider = await app.signUp('outsider');
  await Promise.all([outsider.follow(author), outsider.followTag(author.handle)]);
  const open = await author.post(`open #${author.handle}`);
  await app.drain();
  const { headCursor } = await outsider.feed();
  const look = (client) =>
    client.ask(`{
      user(id: "${author.id}") { postCount posts(first: 1, spaces: true, replies: true, reposts: true) ${TEXTS} }
      taggedPosts(tag: "${author.handle}", first: 1) ${TEXTS}
      feed(first: 1) ${TEXTS}
      newPostCount(since: "${headCursor}")
      post(id: "${open.id}") { replyCount repostCount }
      space(id: "${space.id}") { postCount feed ${TEXTS} pinnedPosts { text } }
      inbox { edges { node { type } } }
      unreadInboxCount
    }`);
  const before = await look(outsider);
  const text = `secret #${author.handle} @${outsider.handle} @${member.handle}`;
  const post = await author.postIn(space, text, { quoteId: open.id });
  const reply = await author.reply(post, text);
  await author.pin(post, space);
  const quote = await member.post('look', { quoteId: post.id });
  await app.drain();
  expect(await look(outsider)).toEqual(before);
  expect(await look(member)).toMatchObject({ unreadInboxCount: 2, space: { postCount: 1 } });
  expect(await outsider.viewPost(quote, 'quoted { id }')).toEqual({ quoted: null });

  const answersAbout = (id) =>
    Promise.all(
      [
        ...['react', 'unreact', 'repost', 'bookmark'].map((mutation) => `${mutation}(postId: $id)`),
        ...['replyToId', 'quoteId'].map((field) => `createPost(input: { text: "a", ${field}: $id })`),
        'updatePost(input: { id: $id, text: "a" })',
        'deletePost(id: $id)',
        'report(targetId: $id, reason: "spam")',
        'setPinned(postId: $id, isPinned: true)',
        `setPinned(postId: $id, spaceId: "${space.id}", isPinned: true)`,
        `removeFromSpace(postId: $id, spaceId: "${space.id}")`,
      ].map((call) => outsider.send(`mutation ($id: ID!) { ${call} { __typename } }`, { id })),
    );
  const aboutMissing = await answersAbout(`p1_${author.rowId}`);
  for (const { id } of [post, reply]) expect(await answersAbout(id)).toEqual(aboutMissing);

  // Nor does a refusal tell which public posts the space lists.
  const listed = await author.postIn(space, 'listed', { audience: 'PUBLIC' });
  const refusals = (it) =>
    Promise.all([outsider.pin(it, space), outsider.takeOut(space, it)].map((asking) => asking.catch(String)));
  expect(await refusals(listed)).toEqual(await refusals(open));
});

test("a case shows a page's moderator nothing of a closed space's post that the reported post quotes", async () => {
  const [club, author, member] = await spaceWith(app, {}, 'member');
  const [page, outsider] = await spaceWith(app, PAGE);
  const post = await author.postIn(club, 'secret');
  const quote = await member.postIn(page, 'look', { quoteId: post.id, audience: 'PUBLIC' });
  await Promise.all([member.report(post), author.report(quote)]);
  const cases = await outsider.edges(
    `moderationCases LIST(spaceId: "${page.id}")`,
    'node { content latestReports { content } target { ... on Post { id quoted { id } } } }',
  );
  expect(cases).toMatchObject([{ node: { target: { id: quote.id, quoted: null } } }]);
  for (const trace of [post.text, post.id, club.id]) expect(JSON.stringify(cases)).not.toContain(trace);
});
