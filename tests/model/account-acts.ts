// The ordinary actions on accounts and their relationships, as post-acts.ts has those on posts.
import { removing } from '../support/client.ts';
import { deleteAccount, relate, setCloseFriend, setListed, setPrivate, updateFollow } from './accounts.ts';
import { changeIfAllowed, setSuspended, verdictOn } from './moderation.ts';
import { choicesOf } from './steps.ts';
import { untilLeft } from './stored-spaces.ts';

const unlessSuspended = (me) => (me.suspended ? 'FORBIDDEN' : undefined);

/** A block's time is on the clock of the server that took it, as a post's is. */
async function dateBlock(world, me, other) {
  const [{ blocked_at: at }] = await world.attempt(() =>
    world.app.sql(
      'SELECT blocked_at FROM relationships WHERE user_id = $1 AND other_id = $2',
      me.id.slice(1),
      other.id.slice(1),
    ),
  );
  for (const before of [me.beforeBlock.get(other), other.beforeBlock.get(me)])
    if (before) before.ms ??= at.getTime();
}

function changeRelationship(world, { kind, me, other }) {
  return world.write(relate(kind, me, other), () => me.client.act(kind, other));
}

export const ACCOUNT_ACTS = {
  follow: changeRelationship,
  unfollow: changeRelationship,
  acceptFollowRequest: changeRelationship,
  removeFollower: changeRelationship,
  unblock: changeRelationship,
  unmute: changeRelationship,

  closeFriend(world, { me, other, number }) {
    const close = number % 4 > 0;
    return (
      other.mayLag ||
      world.write(setCloseFriend(me, other, close), () => me.client.setCloseFriend(other, close))
    );
  },

  async updateFollow(world, { me, other, step, number, oneOf }) {
    if (me.mayLag) return;
    const [followed = other, choices] = [step > 1 ? oneOf([...me.follows], 5) : other, choicesOf(number)];
    await world.write(updateFollow(me, followed, choices), () => me.client.updateFollow(followed, choices));
    if (me.bells.has(followed)) me.bells.get(followed).ms ??= Date.now();
  },

  async block(world, { kind, me, other }) {
    return (
      (await world.write(relate(kind, me, other), () => me.client.act(kind, other))) &&
      dateBlock(world, me, other)
    );
  },

  mute(world, { kind, me, other, number }) {
    const until = [null, '2999-01-01T00:00:00Z', '2001-01-01T00:00:00Z'][number % 3];
    const mute = 'mutation ($id: ID!, $until: DateTime) { mute(userId: $id, until: $until) { me { id } } }';
    return world.write(relate(kind, me, other, number % 3 !== 2), () =>
      me.client.ask(mute, { id: other.id, until }),
    );
  },

  rename(world, { me, word }) {
    const handle = `${world.newName()}${word}`;
    const verdict = world.hasCheck ? verdictOn(handle) : undefined;
    return world.write(unlessSuspended(me) ?? changeIfAllowed(me, { handle }, verdict), () =>
      me.client.update({ handle }),
    );
  },

  listed(world, { me, other, number }) {
    const [member, isListed] = [number % 9 === 0 ? me : other, number % 5 > 0];
    const mutation = isListed ? 'addToUserList' : 'removeFromUserList';
    return world.write(setListed(me, member, isListed), () => me.client.onList(mutation, me.list, member));
  },

  async newList(world, { me }) {
    const change = (mutation, more = '') =>
      me.client.ask(`mutation { ${mutation}(id: "${me.list.id}" ${more}) { __typename } }`);
    await world.write(unlessSuspended(me), () => change('renameUserList', 'name: "old"'));
    if (
      !(await world.write(
        unlessSuspended(me),
        removing('NOT_FOUND', () => change('deleteUserList')),
      ))
    )
      return;
    me.listed.clear();
    me.list = await world.attempt(() => me.client.makeList('mine'));
  },

  async muteWord(world, { me, number }) {
    const until = [null, '2999-01-01T00:00:00Z', '2001-01-01T00:00:00Z', false][number % 4];
    return (
      (await world.write(unlessSuspended(me), () => me.client.muteWord('tea', until))) &&
      Object.assign(me, { mutesTea: number % 4 < 2 })
    );
  },

  privacy(world, { me, step, number }) {
    const isPrivate = number % 2 === 0;
    const upsert = `mutation { upsertAccounts(accounts: { subject: "${me.client.subject}", isPrivate: ${isPrivate} }) { __typename } }`;
    return world.write(setPrivate(world.model, me, isPrivate), () =>
      step === 1 && !me.suspended ? world.app.staff.ask(upsert) : me.client.update({ isPrivate }),
    );
  },

  suspension(world, { me }) {
    const target = world.seats.find((account) => account.suspended) ?? me;
    return world.write(setSuspended(target, !target.suspended), () =>
      world.app.staff.suspend(target, target.suspended),
    );
  },

  async deleteAccount(world, { who, me, step, number }) {
    const joined = world.spaces.filter((space) => space.has(me));
    await world.write(deleteAccount(world.model, me), world.deletionOf(me, step));
    await world.signUp(who, number % 2 === 0 ? me : undefined);
    return untilLeft(world.app, joined, me);
  },
};
