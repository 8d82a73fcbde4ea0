// Fake timers also replace the functions of `node:timers`, so the real ones are kept from the start.
import timers from "node:timers";

const { setImmediate, setTimeout, setInterval, clearInterval } = timers;

export interface Ticker {
  stop(): void;
  keepProcessAlive(isWanted: boolean): void;
}

export const realTime = {
  /** Milliseconds since this process started. */
  now: () => process.uptime() * 1000,

  nextTurn: () => new Promise<void>((resolve) => setImmediate(resolve)),

  sleep: (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms)),

  /** Calls `tick` about every 5 ms with the time since the last call. */
  tick(tick: (elapsedMs: number) => void): Ticker {
    let last = Math.floor(realTime.now());
    const interval = setInterval(() => {
      const before = last;
      last = Math.floor(realTime.now());
      tick(last - before);
    }, 5).unref();
    return {
      stop: () => clearInterval(interval),
      keepProcessAlive: (isWanted) => void (isWanted ? interval.ref() : interval.unref()),
    };
  },
};
