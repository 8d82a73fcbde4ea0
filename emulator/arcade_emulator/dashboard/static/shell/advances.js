// Moves a world's clock. Each move stays with the world in which it was asked for.
import { credentials, emulator, noAnswer } from "../lib/api.js";
import { duration, secondsBetween, stamp } from "../lib/format.js";
import { worldInWords } from "../lib/keys.js";
import { noteOutage, online, refresh } from "../lib/live.js";
import { store } from "../lib/store.js";
import { notify, notifyFailure } from "../ui/overlays.js";

/** By world: the `last` of this tab's moves that have not ended, and what `cancels` them all. */
export const moving = store({});

const LEFT_ADVANCING = "left advancing";
const interrupted = new Set(JSON.parse(sessionStorage.getItem(LEFT_ADVANCING)));
sessionStorage.removeItem(LEFT_ADVANCING);

const setMoves = (world, moves) => moving.set({ ...moving.get(), [world]: moves });

/**
 * Moves take turns, so that three quick clicks on "+1 hour" make three hours. When its turn comes,
 * `plan` gets the clock and the credentials, and gives the route and the body.
 */
export function move(plan) {
  if (!online.get()) return notifyFailure(noAnswer());
  const asker = credentials.get();
  const { last, cancels = new AbortController() } = moving.get()[asker.world] ?? {};
  const own = Promise.resolve(last).then(async () => {
    try {
      if (!cancels.signal.aborted) await travel(plan, asker, cancels.signal);
    } catch (error) {
      if (!cancels.signal.aborted) report(error, asker);
      // The moves behind it were meant to follow on from it.
      cancels.abort();
    }
    refresh();
    if (moving.get()[asker.world]?.last === own) setMoves(asker.world, undefined);
  });
  cancels.signal.onabort = () => setMoves(asker.world, undefined);
  setMoves(asker.world, { last: own, cancels });
}

/** Names the world if the user has left it meanwhile. */
const where = ({ world }) =>
  world === credentials.get()?.world ? "" : `In ${worldInWords(world)}: `;

function report(error, asker) {
  noteOutage(error);
  error.message = where(asker) + error.message;
  if (error.code === "advance_stopped") notify(error.message);
  else notifyFailure(error);
}

async function travel(plan, asker, signal) {
  const routes = emulator.as(asker);
  const before = await routes.get("/clock");
  const [path, body] = await plan(before, asker);
  const after = await routes.post(path, body, signal);
  notify(`${where(asker)}The clock moved ${duration(secondsBetween(before.now, after.now))}.`);
}

/** Ends every advance of the open world, whoever asked for it. */
export async function stopAdvancing() {
  const asker = credentials.get();
  moving.get()[asker.world]?.cancels.abort();
  try {
    const { now } = await emulator.as(asker).post("/clock/stop");
    notify(`${where(asker)}The advance was stopped at ${stamp(now)}.`);
  } catch (error) {
    report(error, asker);
  }
  refresh();
}

// The emulator ends an advance whose client has gone, so the next page says what became of it.
addEventListener("beforeunload", () => {
  const worlds = Object.keys(moving.get()).filter((world) => moving.get()[world]);
  sessionStorage.setItem(LEFT_ADVANCING, JSON.stringify(worlds));
});

/** Tells of an advance that a reload has cut off, once its world is open. */
export function tellOfInterruption(world) {
  if (!interrupted.delete(world)) return;
  notifyFailure(new Error("Leaving the page stopped the advance, where the clock now stands."));
}

/** A plan to reach the time that `find` gives when its turn comes: the one shown may be past. */
export const towards =
  (find) =>
  async ({ now, mode }, asker) => {
    const time = await find(asker);
    if (!time) throw new Error("Nothing more is planned.");
    const seconds = secondsBetween(now, time);
    // A running clock may pass `to` while the request travels. Date has dropped the microseconds.
    const exact = mode === "frozen" && seconds >= 0;
    return ["/clock/advance", exact ? { to: time } : { seconds: Math.max(0, seconds + 0.001) }];
  };
