// Misbehaves as the newest post tells it to.
const WAYS = {
  reverse: (posts) => posts.toReversed(),
  tamper: (posts) => posts.toReversed().map((post) => Object.assign(post, { text: 'changed' })),
  throw: () => JSON.parse('{'),
  hang: () => new Promise(() => {}),
  drop: (posts) => posts.toReversed().slice(1),
  repeat: (posts) => posts.map(() => posts[1]),
  invent: (posts) => posts.toReversed().map((post) => ({ ...post, id: `${post.id}0` })),
  nothing: () => undefined,
};

export default { rank: (posts) => WAYS[posts[0].text](posts) };
