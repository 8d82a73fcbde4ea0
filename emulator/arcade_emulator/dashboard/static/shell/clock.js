// The time machine.
import { emulator } from "../lib/api.js";
import { count, duration, relative, secondsBetween, stamp } from "../lib/format.js";
import { refresh, world } from "../lib/live.js";
import { html, useEffect, useState } from "../lib/preact.js";
import { store } from "../lib/store.js";
import { notify } from "../ui/overlays.js";

const JUMPS = { "+1 minute": 60, "+1 hour": 3600, "+1 day": 86400 };
const TICK_MS = 200;
const LONGEST_GUESS_MS = 2000;
const OFFER_STOP_MS = 600;

/** The AbortController of the moves that are under way. Dropping a request stops its advance. */
const moving = store(null);
let moves = Promise.resolve();

/** Moves take turns, so that three quick clicks on "+1 hour" make three hours. */
function move(plan) {
  const stop = moving.get() ?? new AbortController();
  moving.set(stop);
  const own = (moves = moves.then(async () => {
    try {
      if (!stop.signal.aborted) await travel(plan, stop.signal);
    } catch (error) {
      if (stop.signal.aborted) notify("The advance was stopped.");
      else notify(error.message, true);
    }
    if (moves === own) moving.set(null);
    refresh();
  }));
}

async function travel(plan, signal) {
  const before = await emulator.get("/clock");
  const [path, body] = await plan(before);
  const after = await emulator.post(path, body, signal);
  notify(`The clock moved ${duration(secondsBetween(before.now, after.now))}.`);
}

/** A move to the time that `find` gives when its turn comes: the one on screen may have passed. */
const towards =
  (find) =>
  async ({ now, mode }) => {
    const time = await find();
    if (!time) throw new Error("Nothing more is planned.");
    const seconds = secondsBetween(now, time);
    // A running clock may pass `to` while the request travels. Date has dropped the microseconds.
    const exact = mode === "frozen" && seconds >= 0;
    return ["/clock/advance", exact ? { to: time } : { seconds: Math.max(0, seconds + 0.001) }];
  };

export const advanceTo = (find) => move(towards(find));

const toNextAttempt = towards(async () => (await emulator.get("/world")).next_attempt_at);

/** Ticks between two readings of a running clock. */
function Reading({ ticking }) {
  const { now, readAt, settings } = world.use();
  const [, redraw] = useState();
  useEffect(() => {
    const timer = ticking && setInterval(() => redraw({}), TICK_MS);
    return () => clearInterval(timer);
  }, [ticking]);
  const since = ticking ? Math.min(performance.now() - readAt, LONGEST_GUESS_MS) : 0;
  const shown = new Date(Date.parse(now) + since * settings.speed).toISOString();
  return html`<time role="timer" datetime=${shown}>${stamp(shown)}</time>`;
}

function Stop({ controller }) {
  const [offered, setOffered] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setOffered(true), OFFER_STOP_MS);
    return () => clearTimeout(timer);
  }, []);
  return offered && html`<button class="stop" onClick=${() => controller.abort()}>Stop</button>`;
}

function outlook({ now, pending_deliveries, next_attempt_at }) {
  if (!pending_deliveries) return "No delivery is pending";
  const pending = count(pending_deliveries, "delivery", "deliveries");
  if (!next_attempt_at) return `${pending} held by a disabled webhook`;
  const due = secondsBetween(now, next_attempt_at) > 0 ? relative(next_attempt_at, now) : "now";
  return `${pending} pending, next attempt ${due}`;
}

export function Clock({ reachable }) {
  const state = world.use();
  const controller = moving.use();
  const running = state.mode === "running";
  const speed = running && state.settings.speed !== 1 ? ` ×${state.settings.speed}` : "";
  const mode = !reachable ? "offline" : controller ? "advancing" : state.mode + speed;
  const button = (label, plan, possible = true, title = null) => html`
    <button aria-disabled=${!possible} title=${title} onClick=${() => possible && move(plan)}>
      ${label}
    </button>`;
  return html`
    <section class="clock" aria-label="Clock" aria-busy=${Boolean(controller)}>
      <div class="reading">
        <div>
          <${Reading} ticking=${running && reachable && !controller} />
          <span class="zone">UTC</span>
          <span class="mode">${mode}</span>
          ${controller && html`<${Stop} controller=${controller} />`}
        </div>
        <p>${outlook(state)}</p>
      </div>
      <div class="jumps">
        ${Object.entries(JUMPS).map(([label, seconds]) =>
          button(label, () => ["/clock/advance", { seconds }]),
        )}
        ${button("To the next attempt", toNextAttempt, Boolean(state.next_attempt_at))}
        ${button(
          "Drain",
          () => ["/clock/drain", {}],
          state.pending_deliveries > 0,
          "Advance until every pending delivery has succeeded or is dead",
        )}
      </div>
    </section>`;
}
