// Turns a generated action about spaces into steps. See steps.ts.
import { removing } from '../support/client.ts';
import { CHANNEL, OPEN_CLUB, PAGE, SECRET, upsertSpaces } from '../support/spaces.ts';
import { changeIfAllowed, verdictOn } from './moderation.ts';
import { isListedIn, pinsInTheWay, setPinned, takeOut } from './placements.ts';
import { Space, STAFF, WIDEST_FIRST } from './space.ts';

const SORTS = [{}, OPEN_CLUB, PAGE, PAGE, CHANNEL, SECRET, { posting: 'EVERYONE', isListed: true }];
const SETTINGS = Object.entries(WIDEST_FIRST).flatMap(([field, values]) =>
  values.map((value) => ({ [field]: value })),
);
const ROLES = ['MEMBER', 'MODERATOR', 'MODERATOR', 'OWNER'];

function makeSpace({ world, me }, slot, settings, byBackend) {
  const name = world.newName();
  const key = byBackend || me.suspended ? name : null;
  return {
    rule: () => {},
    request: async () => {
      const [{ id }] = key
        ? await upsertSpaces(world.app.staff, [{ key, space: { name, ...settings } }])
        : [await me.client.makeSpace(name, settings, name)];
      world.spaces[slot] = new Space({ id, key, name, ...settings }, key ? undefined : me);
      world.model.spaces.push(world.spaces[slot]);
    },
  };
}

const joining = (space, me, inHomeFeed) => ({
  rule: () => space.join(me, inHomeFeed),
  request: () => me.client.join(space, inHomeFeed),
});

const setting = ({ clientOf }, space, me, other, wanted) => ({
  rule: () => space.setMembership(me, other, wanted),
  request: () => clientOf(me).setMembership(space, other, wanted),
});

const managing = (turn, states, wanted, role = 'MODERATOR') => {
  const { space } = turn;
  const other = turn.account((it) => states.includes(space.tieOf(it).state));
  return [setting(turn, space, turn.manager(role), other, wanted)];
};

/** Mostly a few of the newest posts that fit, so that the room for pins runs out. */
function* pinningSome(turn, me, space, fits) {
  // While a follow is on its way, nobody can say what its owner may see.
  if (me.mayLag) return;
  const isPinned = turn.mostly();
  const one = isPinned ? turn.post(fits) : turn.pick([...(space ?? me).pins]);
  const several = turn.world
    .recentPosts()
    .filter(fits)
    .slice(-turn.pick([1, 6]));
  for (const post of isPinned && turn.mostly() ? several : [one]) {
    // Nothing says which of several pins gives way.
    if (!post || (isPinned && pinsInTheWay(me, space).length > 1)) return;
    yield {
      rule: () => setPinned(me, space, post, isPinned),
      request: () => turn.clientOf(me).pin(post, space, isPinned),
    };
  }
}

export function takingOut(turn, space, post) {
  const me = turn.mostly()
    ? turn.prefer([STAFF, ...turn.world.seats], (it) => !space.refusalOf(it, 'MODERATOR'))
    : post.author;
  return { rule: () => takeOut(me, space, post), request: () => turn.clientOf(me).takeOut(space, post) };
}

export const SPACE_STEPS = {
  /** A club, a page of the backend's and one more space, each with a moderator and some members. */
  *firstSpaces(turn) {
    const { seats, spaces } = turn.world;
    for (const [slot, settings] of [turn.pick([{}, SECRET]), PAGE, turn.pick(SORTS)].entries()) {
      yield makeSpace({ world: turn.world, me: seats[slot] }, slot, settings, slot === 1);
      for (const [at, role] of ['MODERATOR', 'MEMBER'].entries())
        yield setting(turn, spaces[slot], STAFF, seats[slot + at + 1], { state: 'MEMBER', role });
    }
  },

  *newSpace(turn) {
    const { world, space } = turn;
    const [me, slot] = [turn.manager('OWNER'), world.spaces.indexOf(space)];
    const request = () => turn.clientOf(me).deleteSpace(space);
    yield {
      rule: () => space.delete(me, world.model.posts),
      request: space.refusalOf(me, 'OWNER') ? request : removing('NOT_FOUND', request),
    };
    if (space.refusalOf(me, 'OWNER') && !space.deleted) return;
    yield joining(space, turn.me, true);
    yield makeSpace(turn, slot, turn.pick(SORTS), !turn.mostly());
  },

  updateSpace(turn) {
    const [{ space }, me] = [turn, turn.manager('OWNER')];
    const settings = { ...turn.pick(SETTINGS), ...turn.pick(SETTINGS) };
    const word = turn.pick([null, null, '', ' LABEL', ' HOLD']);
    if (word !== null && me !== STAFF) settings.name = `${turn.world.newName()}${word}`;
    const isChecked = turn.world.hasCheck && me !== STAFF && space.wouldAdd(settings);
    const verdict = isChecked ? verdictOn(settings.name ?? space.name) : undefined;
    return [
      {
        rule: () => space.refusalOfUpdate(me, settings) ?? changeIfAllowed(space, settings, verdict),
        request: () => turn.clientOf(me).updateSpace(space, settings),
      },
    ];
  },

  join: (turn) => [
    joining(
      turn.space,
      turn.pick([turn.me, turn.account((it) => turn.space.has(it, 'INVITED'))]),
      turn.mostly(),
    ),
  ],

  leave(turn) {
    const [{ space }, me] = [turn, turn.account((it) => turn.space.ties.has(it))];
    return [{ rule: () => space.leave(me), request: () => me.client.leave(space) }];
  },

  invite: (turn) => managing(turn, ['NONE', 'REQUESTED'], { state: 'INVITED' }),
  accept: (turn) =>
    managing(turn, ['REQUESTED'], { state: 'MEMBER', role: turn.mostly() ? undefined : turn.pick(ROLES) }),
  remove: (turn) => managing(turn, ['MEMBER', 'BANNED', 'INVITED', 'REQUESTED'], { state: 'NONE' }),
  ban: (turn) => managing(turn, ['MEMBER', 'NONE'], { state: 'BANNED' }),
  giveRole: (turn) => managing(turn, ['MEMBER'], { role: turn.pick(ROLES) }, 'OWNER'),

  takeOut(turn) {
    const { space } = turn;
    const post = turn.post((it) => isListedIn(space, it) || it.space === space);
    return post ? [takingOut(turn, space, post)] : [];
  },

  pin: (turn) => pinningSome(turn, turn.manager('MODERATOR'), turn.space, (it) => isListedIn(turn.space, it)),
  pinOwn: (turn) => pinningSome(turn, turn.me, undefined, (it) => it.author === turn.me && !it.parent),

  followTag(turn) {
    const [{ me, world }, followsTag] = [turn, turn.pick([true, true, false])];
    return [
      {
        rule: () => (me.suspended ? 'FORBIDDEN' : void Object.assign(me, { followsTag })),
        request: () => me.client.followTag(world.tag.toUpperCase(), followsTag),
      },
    ];
  },

  placedPost(turn) {
    const { space, world } = turn;
    const spaces = [...new Set([space, turn.mostly() ? space : turn.pick(world.spaces)])];
    const audience = turn.pick([undefined, undefined, undefined, 'SPACE', 'SPACE', 'PUBLIC', 'FOLLOWERS']);
    const me = turn.account((it) => space.takesPostsOf(it));
    return [{ kind: 'post', me, placing: { spaces, audience } }];
  },

  /** An ordinary action, but on a post of the space and mostly by someone who has to do with that. */
  inSpace(turn) {
    const { space } = turn;
    const post = turn.post((it) => isListedIn(space, it) || it.space === space);
    const kind = turn.pick(['reply', 'reply', 'reply', 'react', 'react', 'react', 'edit', 'post', 'peek']);
    const me = kind === 'edit' ? post?.author : turn.account((it) => space.ties.has(it));
    return post ? [{ me, kind, post }] : [];
  },

  /** So that there are blocks for a moderator to see past. */
  blockInSpace(turn) {
    const [me, other] = [turn.account(turn.space.isModeratedBy), turn.account((it) => turn.space.has(it))];
    return me === other
      ? []
      : [
          {
            kind: 'block',
            ...turn.pick([
              { me, other },
              { me: other, other: me },
            ]),
          },
        ];
  },
};
