export const SECRET = { joining: 'INVITE' };
export const OPEN_CLUB = { joining: 'OPEN' };
export const PAGE = { reading: 'EVERYONE', posting: 'EVERYONE', joining: 'OPEN' };
export const CHANNEL = { reading: 'EVERYONE', posting: 'MODERATORS', joining: 'OPEN' };

/** A space of a new owner, with a new member for each name. */
export async function spaceWith(app, settings, ...names) {
  const [owner, ...members] = await app.signUpAll('owner', ...names);
  const space = await owner.makeSpace('A space', settings);
  for (const member of members) await app.staff.setMembership(space, member, { state: 'MEMBER' });
  return [space, owner, ...members];
}

export async function upsertSpaces(client, spaces, fields = 'id key') {
  const query = `mutation ($spaces: [UpsertSpaceInput!]!) { upsertSpaces(spaces: $spaces) { spaces { ${fields} } } }`;
  return (await client.ask(query, { spaces })).upsertSpaces.spaces;
}

/** The error code of a request, or 'ok'. */
export const outcomeOf = (asking) =>
  asking.then(
    () => 'ok',
    ({ code }) => code,
  );
