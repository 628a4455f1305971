export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Lets the host's timers and I/O have a turn. */
  pause(): Promise<void>;
}
