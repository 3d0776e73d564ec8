// Turns a generated action about spaces into steps. A step has a `request`, and a `rule` that changes the model and gives the
// refusal. A world checks the one by the other, and racing clients only send the requests.
import { removing } from '../support/client.ts';
import { CHANNEL, OPEN_CLUB, PAGE, SECRET, upsertSpaces } from '../support/spaces.ts';
import { isListedIn, pinsInTheWay, setPinned, takeOut } from './placements.ts';
import { Space, STAFF } from './space.ts';

const SORTS = [{}, OPEN_CLUB, PAGE, PAGE, CHANNEL, SECRET, { posting: 'EVERYONE', isListed: true }];
const SETTINGS = Object.entries({
  reading: ['EVERYONE', 'MEMBERS'],
  posting: ['EVERYONE', 'MEMBERS', 'MODERATORS'],
  joining: ['OPEN', 'REQUEST', 'INVITE'],
  isListed: [true, false],
}).flatMap(([field, values]) => values.map((value) => ({ [field]: value })));
const ROLES = ['MEMBER', 'MODERATOR', 'MODERATOR', 'OWNER'];

/** All the choices of one action follow from its `dice`. */
class Turn {
  constructor(world, { who, dice }) {
    Object.assign(this, { world, dice, me: world.seats[who] });
    this.space = this.pick(world.spaces);
  }

  pick(choices) {
    const chosen = choices[this.dice % choices.length];
    this.dice = Math.floor(this.dice / Math.max(choices.length, 1));
    return chosen;
  }

  mostly = () => this.pick([true, true, true, true, false]);

  /** Mostly one that fits, so that most actions succeed. */
  prefer(choices, fits) {
    return this.pick(this.mostly() && choices.some(fits) ? choices.filter(fits) : choices);
  }

  account = (fits) => this.prefer(this.world.seats, fits);
  post = (fits) => this.prefer(this.world.recentPosts(), fits);
  manager = (role) => this.prefer([STAFF, ...this.world.seats], (it) => !this.space.refusalOf(it, role));
  clientOf = (actor) => actor.client ?? this.world.app.staff;
}

function makeSpace({ world, me }, slot, settings, byBackend) {
  const name = world.newName();
  const key = byBackend || me.suspended ? name : null;
  return {
    rule: () => {},
    request: async () => {
      const [{ id }] = key
        ? await upsertSpaces(world.app.staff, [{ key, space: { name, ...settings } }])
        : [await me.client.makeSpace(name, settings, name)];
      world.spaces[slot] = new Space({ id, key, ...settings }, key ? undefined : me);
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

const STEPS = {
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
    return [
      {
        rule: () => space.update(me, settings),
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
    if (!post) return [];
    const me = turn.mostly() ? turn.manager('MODERATOR') : post.author;
    return [{ rule: () => takeOut(me, space, post), request: () => turn.clientOf(me).takeOut(space, post) }];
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

/**
 * An action that is not about spaces is its own one step. A step without a `request` is such an ordinary action, and may
 * name its `me`, `other` and `post`, or a new post's `placing`.
 */
export const stepsOf = (world, action) =>
  action.kind in STEPS ? STEPS[action.kind](new Turn(world, action)) : [{}];
