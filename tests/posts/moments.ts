// Brings a post's times forward, so that no test waits for a clock.

export const FAR_OFF = '2099-01-01T00:00:00.000Z';

const OF_POST = `'p' || id || '_' || author_id = $1`;

export const expire = (app, post) =>
  app.sql(`UPDATE posts SET expires_at = $2, due_at = $2 WHERE ${OF_POST}`, post.id, new Date());

export const closePoll = (app, post, at = new Date()) =>
  app.sql(
    `UPDATE posts SET poll = replace(poll, $2, $3), due_at = $3::timestamptz WHERE ${OF_POST}`,
    post.id,
    FAR_OFF,
    at.toISOString(),
  );

export const POLL = 'poll { options { text voteCount } voterCount myVotes isClosed }';

/** A poll's counts as one text, such as "2 voters: tea 1, coffee 1; mine 0". */
export const resultOf = ({ poll: { options, voterCount, myVotes } }) =>
  `${voterCount} voters: ${options.map(({ text, voteCount }) => `${text} ${voteCount}`).join(', ')}; mine ${myVotes.join()}`;

export async function vote(client, { id }, ...options) {
  const query = `mutation ($id: ID!, $options: [Int!]!) { vote(postId: $id, options: $options) { post { ${POLL} } } }`;
  return resultOf((await client.ask(query, { id, options })).vote.post);
}
