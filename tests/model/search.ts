// What `searchPosts` must find.
import { expect } from 'vitest';
import { hasTea, isMuted, newestFirst } from './lists.ts';
import { isListedIn } from './placements.ts';
import { isForEveryone, isLimited, sees } from './seeing.ts';

const isSearched = (me, post) =>
  isForEveryone(post) ||
  post.author === me ||
  post.spaces.some((space) => space.has(me) && space.isReadBy(me) && isListedIn(space, post));

/** One of several searches, as its arguments and the texts that it finds. Every text has its world's name, and some have `team`. */
function searchOf({ model, name, spaces }, me, other, number) {
  const space = spaces[number % spaces.length];
  const searches = [
    [`${name} tea`, '', hasTea],
    [`${name} -tea`, '', (post) => !hasTea(post)],
    [name, `authorId: "${other.id}"`, (post) => post.author === other],
    [name, `spaceId: "${space.id}"`, (post) => space.isReadBy(me) && isListedIn(space, post)],
    [name, 'kinds: "run"', (post) => post.kind === 'run'],
  ];
  const [text, narrowing, matches] = searches[number % searches.length];
  const found = model.posts
    .filter((post) => sees(me, post) && isSearched(me, post) && matches(post))
    .filter((post) => !isMuted(me, post) && !isLimited(post))
    .toSorted(newestFirst);
  return [`searchPosts LIST(text: "${text}" ${narrowing})`, found.map((post) => post.text)];
}

/** With work still on its way, a search may lack posts. It has no others. */
export async function searchLoosely(world, me, other, number) {
  if (me.mayLag) return;
  const [selection, wanted] = searchOf(world, me, other, number);
  const got = await world.attempt(() => me.client.entries(selection, 100));
  expect(got, selection).toEqual(wanted.filter((text) => got.includes(text)));
}

/** Each comparison of a world makes the next search. */
export async function compareSearch(world, me, other, first) {
  const [selection, wanted] = searchOf(world, me, other, world.searches++);
  expect(await world.attempt(() => me.client.entries(selection, 2 * first)), selection).toEqual(wanted);
}
