// What ties a tool call to the attempt that led to it, seen from either side.
import { number } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Card } from "../ui/layout.js";
import { Table } from "../ui/table.js";
import { Badge, Named, None, Preview } from "../ui/values.js";

export const callLink = ({ id }) => link(`calls/${id}`);

const attemptLink = ({ event_id, delivery_id, number }) =>
  link(`events/${event_id}`, { delivery: delivery_id, attempt: number });

export const Outcome = ({ call }) => html`
  <span class="tags">
    <${Badge} status=${call.outcome} />
    ${call.status_code === null && html`<${Badge} status="pending">answer lost<//>`}
  </span>`;

/** The columns with which every list of calls begins. */
export const CALL_COLUMNS = {
  Call: (call) => html`<${Named} name=${call.tool_name} id=${call.id} />`,
  Input(call, calls) {
    const peers = calls.filter(({ tool_name }) => tool_name === call.tool_name);
    return html`<${Preview} text=${call.input} peers=${peers.map(({ input }) => input)} />`;
  },
};

function explanation({ timing, attempts, certain }) {
  if (certain) return "It was made while your app was handling this attempt, and no other.";
  if (timing === "after") {
    return (
      "It was made while no attempt was under way, as a worker's calls are. " +
      "This was the last attempt before it, but an earlier one, or none, may be its cause."
    );
  }
  if (attempts.length > 1) {
    return "It was made while your app may have been handling all of these. Any may be its cause.";
  }
  return (
    "It was made during this attempt. But the same client also calls this tool between attempts, " +
    "as a worker would, so an earlier event may be its cause."
  );
}

const Doubt = ({ cause }) =>
  !cause.certain &&
  html`<span title=${explanation(cause)}><${Badge} status="pending">not certain<//></span>`;

function whenInWords({ timing, attempts }, shown) {
  const numbers = shown.map((attempt) => attempt.number).join(" or ");
  const others = attempts.length > shown.length ? ", or another delivery's" : "";
  return `${timing} attempt ${numbers}${others}`;
}

/** A cell of a list of calls. */
export function CauseInShort({ cause }) {
  if (!cause) return html`<${None} />`;
  const [first, ...others] = cause.attempts;
  const isOneEvent = others.every(({ event_id }) => event_id === first.event_id);
  const what = isOneEvent
    ? html`<a href=${attemptLink(first)} title=${first.event_id}>
        ${first.event_type} <small>…${first.event_id.slice(-4)}</small></a>`
    : "One of several events";
  const when = others.length ? "overlapping attempts" : whenInWords(cause, [first]);
  return html`
    <span class="stacked roomy">
      <span>${what}</span><small>${when}${!cause.certain && ", not certain"}</small>
    </span>`;
}

const ATTEMPT_COLUMNS = {
  Event: (attempt) => html`<${Named} name=${attempt.event_type} id=${attempt.event_id} />`,
  Delivery: (attempt) => html`<code>${attempt.delivery_id}</code>`,
  Attempt: (attempt) => attempt.number,
};

export const Cause = ({ cause }) => html`
  <${Card} title="Cause" actions=${cause && html`<${Doubt} cause=${cause} />`}>
    <p class="body muted">
      ${cause ? explanation(cause) : "No attempt is known to have reached your app before it."}
    </p>
    ${
      cause &&
      html`<${Table} items=${cause.attempts} columns=${ATTEMPT_COLUMNS} href=${attemptLink} />`
    }
  <//>`;

/** A delivery's part of a `page` of its event's calls, oldest first. */
export function CallsOfDelivery({ delivery, page }) {
  const own = ({ cause }) => cause.attempts.filter((each) => each.delivery_id === delivery.id);
  const calls = page.items.filter((call) => own(call).length).reverse();
  const leftOut = page.total_count - page.items.length;
  if (!calls.length && !leftOut) return null;
  const columns = {
    ...CALL_COLUMNS,
    Outcome: (call) => html`<${Outcome} call=${call} />`,
    Made: (call) =>
      html`<span>${whenInWords(call.cause, own(call))} <${Doubt} cause=${call.cause} /></span>`,
  };
  return html`
    <section class="calls" aria-label="Tool calls">
      <h3>Tool calls</h3>
      ${
        leftOut > 0 &&
        html`<p class="muted">
          This leaves out the ${number(leftOut)} oldest calls of this event. ${" "}
          <a href=${link("calls", { delivery_id: delivery.id })}>See all of this delivery's</a>
        </p>`
      }
      ${calls.length > 0 && html`<${Table} items=${calls} columns=${columns} href=${callLink} />`}
    </section>`;
}
