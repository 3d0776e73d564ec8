export const POLL = 'poll { options { text voteCount } voterCount myVotes isClosed }';

/** A poll's counts as one text, such as "2 voters: tea 1, coffee 1; mine 0". */
export const resultOf = ({ poll: { options, voterCount, myVotes } }) =>
  `${voterCount} voters: ${options.map(({ text, voteCount }) => `${text} ${voteCount}`).join(', ')}; mine ${myVotes.join()}`;

export async function vote(client, { id }, ...options) {
  const query = `mutation ($id: ID!, $options: [Int!]!) { vote(postId: $id, options: $options) { post { ${POLL} } } }`;
  return resultOf((await client.ask(query, { id, options })).vote.post);
}
