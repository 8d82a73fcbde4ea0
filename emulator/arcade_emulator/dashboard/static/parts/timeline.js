// A delivery's attempts, past and planned. A wait is drawn by its logarithm and labelled, so that
// 5 seconds and 10 hours can be read side by side.
import { count, duration, secondsBetween, stamp } from "../lib/format.js";
import { world } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { here } from "../lib/router.js";

const DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

export const accepted = ({ status_code }) => status_code >= 200 && status_code < 300;
export const outcome = (attempt) => attempt.status_code ?? "no answer";

/** Each copy of a `duplicate` has a number, but together they use up only one attempt. */
export function isCopy(attempt, attempts) {
  const before = attempts[attempt.number - 2];
  return before?.sequence === attempt.sequence && before.attempted_at === attempt.attempted_at;
}

/** How many attempts were made, and the words for any further copies of them. */
export function tally(attempts) {
  const copies = attempts.filter((attempt) => isCopy(attempt, attempts)).length;
  return [attempts.length - copies, copies ? ` and ${count(copies, "copy", "copies")}` : ""];
}

function Wait({ from, to, showNow }) {
  const { now } = world.use();
  const seconds = secondsBetween(from, to);
  const passed = Math.max(0, Math.min(1, secondsBetween(from, now) / seconds || 0));
  return html`
    <span class="wait" style=${{ "--passed": passed }}>
      <span>${duration(seconds, 2)}</span>
      ${showNow && html`<i class="now" aria-hidden="true"></i>`}
    </span>`;
}

export function Timeline({ delivery, selected }) {
  const { attempts, planned } = delivery;
  const times = [...attempts.map((attempt) => attempt.attempted_at), ...planned];

  function stop(time, at) {
    const attempt = attempts[at];
    const previous = times[at - 1];
    const weight = previous ? 1 + Math.log1p(Math.max(0, secondsBetween(previous, time))) : 0;
    const result = attempt ? outcome(attempt) : "planned";
    const copy = attempt && isCopy(attempt, attempts);
    const label = `${copy ? "Copy" : "Attempt"} ${at + 1}: ${result}, ${stamp(time)}`;
    const newDay = previous && previous.slice(0, 10) !== time.slice(0, 10);
    const content = html`
      <b>${at + 1}</b>
      <span>${result}</span>
      <small>${copy ? "copy" : time.slice(11, 19)}</small>
      ${newDay && html`<small>${DAY.format(new Date(time))}</small>`}`;
    const point = attempt
      ? html`<a class="point" data-replace href=${here({ delivery: delivery.id, attempt: at + 1 })}
          aria-label=${label} title=${label} aria-current=${attempt === selected}>${content}</a>`
      : html`<span class="point" title=${label}>${content}</span>`;
    return html`
      <li key=${at} class=${!attempt ? "planned" : accepted(attempt) ? "good" : "bad"}
        style=${{ "--weight": weight }}>
        ${
          previous &&
          html`<${Wait} from=${previous} to=${time}
          showNow=${at === attempts.length} />`
        }
        ${point}
      </li>`;
  }

  return (
    times.length > 0 && html`<ol class="timeline" aria-label="Attempts">${times.map(stop)}</ol>`
  );
}
