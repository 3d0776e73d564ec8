// The calls of `notify` that each account has had, and the items that they make.
import { expect } from 'vitest';
import { notify } from '../support/activity.ts';

export const APP_KINDS = ['gift', 'gift', 'wave'];

const callsOf = (me) => (me.appCalls ??= []);

/** An entry for each call whose post and space show. `History.inboxOf` then applies the rules about actors. */
export const callsShownTo = (me, showsPost) =>
  callsOf(me)
    .filter(({ post, space }) => (!post || showsPost(post)) && (!space || space.isSeenBy(me)))
    .map((call) => ({
      ...call,
      call,
      type: 'APP',
      actors: [call.actor ?? []].flat(),
      needsNoActor: !call.actor,
    }));

export const APP_STEPS = {
  notify(turn) {
    const { world } = turn;
    const sometimes = (value) => turn.pick([value, undefined]);
    // While a follow is on its way, nobody can say what its owner may see.
    const owners = world.seats.filter((me) => turn.pick([true, true, false]) && !me.mayLag);
    const post = sometimes(turn.post(() => true));
    const earlier = world.seats.flatMap(callsOf).map(({ clientId }) => clientId);
    const input = {
      kind: turn.pick(APP_KINDS),
      groupKey: turn.pick(['a', 'a', 'b', undefined]),
      clientId: (!turn.mostly() && turn.pick(earlier)) || world.newName(),
      data: { name: world.newName() },
      actor: turn.mostly() ? turn.me : undefined,
      post: post?.deleted || post?.root?.deleted ? undefined : post,
      space: turn.pick([turn.space, undefined, undefined]),
    };
    function rule() {
      const day = new Date().toISOString().slice(0, 10);
      const group = input.groupKey ? `${input.kind} ${input.groupKey} ${day}` : input.clientId;
      for (const me of owners) {
        if (me === input.actor || callsOf(me).some(({ clientId }) => clientId === input.clientId)) continue;
        const call = { ...input, group };
        callsOf(me).push(call);
        call.isUnread = call.hasNotified = world.history.inboxOf(me).some((item) => item.call === call);
      }
    }
    const clients = owners.map(({ client }) => client);
    return [
      { rule, request: () => notify(world.app.staff, clients, { ...input, actor: input.actor?.client }) },
    ];
  },
};

export function markCallsRead(me) {
  for (const call of callsOf(me)) call.isUnread = false;
}

const byName = (a, b) => a.data.name.localeCompare(b.data.name);

/** An item has the data, the post and the space of its latest call that shows. */
export function compareAppItems(items, wanted) {
  const calls = wanted.flatMap(({ call }) => call ?? []).toReversed();
  const groups = [...new Set(calls.map(({ group }) => group))].map((group) => {
    const own = calls.filter((call) => call.group === group);
    const [{ kind, data, post, space }] = own;
    return {
      kind,
      data,
      post: post ? { id: post.id } : null,
      space: space ? { id: space.id } : null,
      actors: [...new Set(own.flatMap(({ actor }) => actor?.handle ?? []))].map((handle) => ({ handle })),
      isUnread: own.some(({ isUnread }) => isUnread),
    };
  });
  const got = items.filter(({ type }) => type === 'APP');
  expect(got.toSorted(byName), "the app's items").toMatchObject(groups.toSorted(byName));
}
