// Fake timers also replace the functions of `node:timers`, so the real ones are kept from the start.
import timers from "node:timers";

const { setImmediate, setTimeout, setInterval, clearInterval } = timers;

export const realTime = {
  /** Milliseconds since this process started. */
  now: () => process.uptime() * 1000,

  nextTurn: () => new Promise<void>((resolve) => setImmediate(resolve)),

  sleep: (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms)),

  /** Calls `tick` about every 5 ms with the time since the last call. Returns a way to stop. */
  tick(tick: (elapsedMs: number) => void): () => void {
    let last = Math.floor(realTime.now());
    const interval = setInterval(() => {
      const before = last;
      last = Math.floor(realTime.now());
      tick(last - before);
    }, 5).unref();
    return () => clearInterval(interval);
  },
};
