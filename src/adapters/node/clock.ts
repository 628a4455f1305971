import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../ports/clock.js';

export const nodeClock: Clock = {
  now: () => Date.now(),
  // After a read, one immediate would go on before the host's timers had their turn.
  pause: () => setImmediate().then(() => setImmediate()),
};
