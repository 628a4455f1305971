import type { Timer } from '../ports/scheduling.js';

export const LONGEST_TIMER = 2 ** 31 - 1;

export const realTimer: Timer = {
  now: () => Date.now(),
  sleep: (millis, signal) =>
    new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(millis, LONGEST_TIMER));
      signal?.addEventListener('abort', wake);
    }),
};
