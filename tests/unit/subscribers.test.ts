import { expect, test } from 'vitest';
import { subscribersByKind } from '../../platform/src/events/subscribers.ts';

const rang = { name: 'bell.rang', lane: 'graph' };
const subscriber = (name) => ({ name, kinds: [rang] });

test('an event goes to every subscriber', () => {
  const both = [subscriber('first'), subscriber('second')];
  expect(Object.fromEntries(subscribersByKind([rang], both))).toEqual({ 'bell.rang': both });
});

test('two subscribers with one name, or one for a kind that nobody emits, stop the start', () => {
  expect(() => subscribersByKind([rang], [subscriber('twin'), subscriber('twin')])).toThrow('named twin');
  expect(() => subscribersByKind([], [subscriber('deaf')])).toThrow('no feature lists');
});
