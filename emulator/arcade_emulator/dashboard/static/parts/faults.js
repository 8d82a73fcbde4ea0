// The faults that wait for a webhook, a schedule or a trigger.
import { control } from "../lib/api.js";
import { count, stamp } from "../lib/format.js";
import { html, useState } from "../lib/preact.js";
import { Action, Opens } from "../ui/actions.js";
import { Field, FormDialog, plain, Select } from "../ui/form.js";
import { Card, Live } from "../ui/layout.js";

const whole = (name, label, value, limits) => ({ name, label, value, type: "number", ...limits });
const wait = (value) => ({
  name: "seconds",
  label: "By",
  value,
  hint: "Seconds, or text such as 1m30s.",
});

/** By section and kind: what a fault does, and then its own fields. */
const KINDS = {
  webhooks: {
    fail: [
      "The attempt fails with a status, without reaching the receiver.",
      whole("status", "Status", 503, { min: 300, max: 599 }),
    ],
    refuse: ["The connection is refused."],
    timeout: ["No answer comes. The wait passes on the emulator's clock."],
    lose_response: [
      "The receiver handles the attempt, but its answer is lost, so a retry follows.",
    ],
    duplicate: [
      "The receiver gets the same attempt more than once.",
      whole("copies", "Copies in all", 2, { min: 2, max: 100 }),
      {
        name: "at_once",
        label: "Sent",
        options: [
          ["false", "One after another"],
          ["true", "At once"],
        ],
      },
    ],
    delay: ["The attempt is held back, so that later events overtake it.", wait("30s")],
    skew: [
      "The signature is valid, but its timestamp is off.",
      whole("seconds", "Seconds ahead", -600, { hint: "A negative number is behind." }),
    ],
    tamper: [
      "The request is changed on its way. Only a signature check can tell.",
      { name: "part", label: "Part", options: plain(["body", "signature"]) },
    ],
  },
  schedules: {
    late: ["The event is published up to 60 s late, with its scheduled time.", wait("30s")],
  },
  triggers: { fail_poll: ["The poll fails. What it would have found waits for the next one."] },
};

/** A form gives text, where the API wants a number or a boolean. */
function typed(text) {
  if (text === "true" || text === "false") return text === "true";
  return Number.isFinite(Number(text)) && text.trim() ? Number(text) : text;
}

function FaultDialog({ section, id }) {
  const kinds = KINDS[section];
  const [kind, setKind] = useState(Object.keys(kinds)[0]);
  const [lasts, setLasts] = useState("times");
  const [about, ...fields] = kinds[kind];
  async function submit(values) {
    const body = Object.entries(values).map(([name, text]) => [name, typed(text)]);
    await control.post(`/${section}/${id}/faults`, Object.fromEntries(body));
    return `The fault \`${kind}\` is queued.`;
  }
  const extent =
    lasts === "times"
      ? whole("times", "Times", 1, {
          min: 1,
          hint: section === "webhooks" ? "8 failures make a delivery dead." : null,
        })
      : { name: "duration", label: "Duration", value: "1h", hint: "Such as 90s or 27h35m5s." };
  const draw = (field) =>
    html`<${field.options ? Select : Field} key="${kind} ${field.name}" ...${field} />`;
  return html`
    <${FormDialog} title="Inject a fault" action="Inject" submit=${submit}>
      <${Select} label="Kind" name="kind" hint=${about} value=${kind} onChange=${setKind}
        options=${plain(Object.keys(kinds))} />
      ${fields.length > 0 && html`<div class="fields">${fields.map(draw)}</div>`}
      <div class="fields">
        <${Select} label="Lasts" value=${lasts} onChange=${setLasts}
          options=${[
            ["times", "A number of times"],
            ["duration", "A span of time"],
          ]} />
        <${Field} key=${lasts} ...${extent} />
      </div>
    <//>`;
}

function QueuedFault({ fault: { kind, times, duration, ...settings }, times_left, until }) {
  const details = Object.entries(settings)
    .filter(([, value]) => value !== false && value !== null)
    .map(([name, value]) => (value === true ? name : `${name} ${value}`));
  return html`
    <li>
      <span><code>${kind}</code> ${details.join(", ")}</span>
      <span class="muted">
        ${until ? `until ${stamp(until)}` : `${count(times_left, "time")} left`}
      </span>
    </li>`;
}

export function Faults({ section, id }) {
  const path = `/${section}/${id}/faults`;
  const draw = (newestFirst) => {
    const actions = html`
      ${newestFirst.length > 0 && html`<${Action} run=${() => control.delete(path)}>Clear<//>`}
      <${Opens} dialog=${FaultDialog} section=${section} id=${id}>Inject a fault<//>`;
    return html`
      <${Card} title="Faults" actions=${actions}>
        ${
          newestFirst.length
            ? html`<ol class="faults">${newestFirst.toReversed().map(QueuedFault)}</ol>`
            : html`<p class="body muted">None is queued. Inject one to rehearse a failure.</p>`
        }
      <//>`;
  };
  return html`<${Live} load=${() => control.all(path)}>${draw}<//>`;
}
