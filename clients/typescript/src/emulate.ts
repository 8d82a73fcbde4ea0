// The way in for any test runner, and for scripts.
import { Api } from "./api.js";
import { Arcade } from "./arcade.js";
import { CallSite, WatchedPromise } from "./calls.js";
import { realTime } from "./real-time.js";
import { Session, type Settings } from "./session.js";
import { addTimeline } from "./timeline.js";

/**
 * Runs a test in a fresh world, and returns what it returns. The date and the app's timers follow
 * the world's clock, through the fake timers of Jest or vitest if those are installed.
 */
export function emulate<T>(
  test: (arcade: Arcade) => T | Promise<T>,
  settings: Settings = {},
): Promise<T> {
  const site = new CallSite();
  const running = WatchedPromise.of(run(test, settings));
  void realTime.nextTurn().then(() => {
    if (!running.isAwaited) throw site.blame(new Error("emulate() was never awaited"));
  });
  return running;
}

async function run<T>(test: (arcade: Arcade) => T | Promise<T>, settings: Settings): Promise<T> {
  const session = await Session.start(settings);
  const [result] = await Promise.allSettled([(async () => test(new Arcade(session)))()]);
  const atEnd = await session.end();
  if (result.status === "fulfilled" && !atEnd) return result.value;
  const error = result.status === "rejected" ? result.reason : atEnd;
  if (typeof error?.message === "string") await addTimeline(error, new Api(session.api.variables));
  throw error;
}
