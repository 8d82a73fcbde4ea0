// Reads the world's summary and clock, and notices when the emulator stops answering.
import { emulator, isOutage } from "./api.js";
import { INTERVAL_MS, online, refresh, useLive, world } from "./live.js";
import { useLayoutEffect } from "./preact.js";

// A suspended emulator refuses no connection. It only stays silent.
const LONGEST_SILENCE_MS = 3000;

async function readWorld() {
  const [summary, clock] = await Promise.all([emulator.get("/world"), emulator.get("/clock")]);
  return { ...summary, ...clock, readAt: performance.now() };
}

/** The world's `{data, error}`. It also keeps the stores `world` and `online` up to date. */
export function useWorld() {
  // It keeps its own pace, so that a slow page never holds the clock up.
  const { data, error, reload } = useLive(readWorld, null, { polled: false });
  // Not in an effect: the first drawing of a page needs the time already.
  if (data && data !== world.get()) world.set(data);
  useLayoutEffect(() => watch(reload), []);
  return { data, error };
}

function watch(reload) {
  let watching = true;
  async function ask() {
    if (!watching) return;
    if (!document.hidden) {
      const silence = setTimeout(() => online.set(false), LONGEST_SILENCE_MS);
      const answers = !isOutage((await reload()).error);
      clearTimeout(silence);
      // What was read before the outage must not be shown as the present state.
      if (answers && !online.get()) await refresh();
      if (answers !== online.get()) online.set(answers);
    }
    setTimeout(ask, INTERVAL_MS);
  }
  setTimeout(ask, INTERVAL_MS);
  return () => void (watching = false);
}
