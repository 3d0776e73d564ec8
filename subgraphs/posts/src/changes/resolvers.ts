import { checkCount, MAX_PAGE, Refusal, WORK } from '@fanline/platform';
import type { Resolvers } from '../generated/resolvers.ts';
import { findPost } from '../pipeline/check.ts';
import { listen, type Hint } from './listeners.ts';

export const resolvers: Resolvers = {
  Query: {
    postChanges: (_root, { ids }, context) =>
      context.budget.meter.step(checkCount('ids', ids, MAX_PAGE).length * WORK.row, () =>
        Promise.all(ids.map(async (id) => ({ id, post: await findPost(context, id) }))),
      ),
  },
  Subscription: {
    postChanged: {
      subscribe(_root, { ids, asHints, withQuoted }, context) {
        // Hints tell of hidden changes too, and another gateway would pass them on.
        if (!asHints) throw new Refusal('FORBIDDEN', "postChanged needs Fanline's own gateway");
        return listen(context, ids, withQuoted === true);
      },
      resolve: (hint: Hint) => hint,
    },
  },
};
