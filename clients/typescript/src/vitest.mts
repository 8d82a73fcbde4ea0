// The way in for vitest. Importing this sets the `ARCADE_` variables and installs fake timers.
import { test as base, vi } from "vitest";
import { Api } from "./api.js";
import { Arcade } from "./arcade.js";
import { installedClock, unaskedClocks } from "./fake-clock.js";
import { realTime } from "./real-time.js";
import { isTestRunning, Session, type Settings } from "./session.js";
import { addTimeline } from "./timeline.js";
import { enterWorld } from "./world.js";

const api = new Api(await enterWorld());

let ownClock: ReturnType<typeof installedClock>;

function installFakeTimers(): void {
  if (installedClock()) return;
  // `setSystemTime` alone mocks only the date. Such a test starts from that date.
  const now = Date.now();
  vi.useRealTimers().useFakeTimers({
    now,
    toFake: [
      "Date",
      "performance",
      "hrtime",
      "setTimeout",
      "clearTimeout",
      "setInterval",
      "clearInterval",
    ],
  });
  ownClock = installedClock();
  if (ownClock) unaskedClocks.add(ownClock);
}

// An app often starts its clean-up timer at import, and only a fake timer will feel an advance.
installFakeTimers();

// Outside the tests that ask for `arcade`, the fake timers behave like real ones.
realTime.tick((elapsedMs) => {
  if (!isTestRunning() && installedClock() === ownClock) ownClock?.tick(elapsedMs);
});

/** Vitest's `test`, with the fixture `arcade`. Override `arcadeSettings` to set up its world. */
export const test = base.extend<{ arcade: Arcade; arcadeSettings: Settings }>({
  arcadeSettings: {},

  arcade: async ({ arcadeSettings, task, onTestFinished }, use) => {
    const hasLostTimers = installedClock() !== ownClock && ownClock?.countTimers();
    installFakeTimers();
    if (hasLostTimers) {
      throw new Error(
        "The app's timers were dropped by vi.useRealTimers() or vi.useFakeTimers(), so its " +
          "clean-up would never run and this test could pass wrongly. Remove that call",
      );
    }
    const session = await Session.start(arcadeSettings);
    const earlierErrors = task.result?.errors?.length ?? 0;
    // This runs after the other fixtures have ended, which may still use this one.
    onTestFinished(async () => {
      const atEnd = await session.end();
      const shown = task.result?.errors?.[earlierErrors] ?? (atEnd as Error | undefined);
      if (shown) await addTimeline(shown, api);
      if (atEnd) throw atEnd;
    });
    await use(new Arcade(session));
  },
});
