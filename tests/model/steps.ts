// Turns a generated action into steps. A step has a `request`, and a `rule` that changes the model and gives the refusal, or a list of those that apply.
// A world checks the one by the other, and racing clients only send the requests.
import { seededRandom } from '../../cli/src/demo/random.ts';
import { APP_STEPS } from './app-items.ts';
import { CONTENT_STEPS } from './content-actions.ts';
import { INBOX_CHOICE_STEPS } from './inbox-choices.ts';
import { MODERATION_STEPS } from './moderation-actions.ts';
import { SPACE_STEPS } from './space-actions.ts';
import { STAFF } from './space.ts';

const STEPS = { ...APP_STEPS, ...CONTENT_STEPS, ...SPACE_STEPS, ...MODERATION_STEPS, ...INBOX_CHOICE_STEPS };

/** All the choices of one action follow from its `dice`. */
class Turn {
  constructor(world, { who, dice }) {
    Object.assign(this, { world, dice, me: world.seats[who] });
    this.space = this.pick(world.spaces);
  }

  /** For an action with more choices than one number has room for. */
  rollAgain() {
    this.random ??= seededRandom(this.dice % 2 ** 32);
    this.dice = Math.floor(this.random() * 2 ** 32);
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

/**
 * An ordinary action is its own one step. A step without a `request` is such an action, and may name its `me`, `other` and
 * `post`, a `word` for the check, a post's `terms`, an input for `attaching`, or a new post's `placing`.
 */
export const stepsOf = (world, action) =>
  action.kind in STEPS ? STEPS[action.kind](new Turn(world, action)) : [{}];

/** The input for a post's `terms`. */
export const inputOf = ({ label, ...terms } = {}) => ({
  ...terms,
  labels: label === undefined ? undefined : [label ?? []].flat(),
});

/** The arguments of `updateFollow`. */
export const choicesOf = (number) => ({
  showsReposts: [false, false, true, null][number % 4],
  notifiesOfPosts: [true, true, true, false, null][number % 5],
});
