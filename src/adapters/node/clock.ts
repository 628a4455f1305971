import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../ports/clock.js';

export const nodeClock: Clock = { now: () => Date.now(), pause: () => setImmediate() };
