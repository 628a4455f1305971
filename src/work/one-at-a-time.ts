import { contained, type Outcome } from '../base/results.js';

const lastUses = new WeakMap<object, Promise<unknown>>();

/** Starts `work` once all that was begun earlier on the same thing, such as a connection, has ended. */
export function inQueue<T>(thing: object, work: () => Promise<T>): Promise<T> {
  const outcome = (lastUses.get(thing) ?? Promise.resolve()).then(work);
  lastUses.set(thing, outcome.then(ignore, ignore));
  return outcome;
}

export function oneAtATime<T>(thing: object, work: () => Outcome<T>): Outcome<T> {
  return contained(() => inQueue(thing, async () => work()));
}

function ignore(): void {}
