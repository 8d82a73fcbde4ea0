import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Listing } from "../ui/table.js";
import { Badge, None, Time } from "../ui/values.js";

const PREVIEW_LENGTH = 160;

/** By source type: its name, and the section that shows such a source. */
export const SOURCES = {
  emulator: ["Emitted"],
  schedule: ["Schedule", "schedules"],
  trigger: ["Trigger", "triggers"],
  connected_account: ["Connected user", "users"],
  provider_ingress: ["Provider ingress", "providers"],
};

export function Source({ event }) {
  const [name, section] = SOURCES[event.source_type];
  return section ? html`<a href=${link(`${section}/${event.source_id}`)}>${name}</a>` : name;
}

function Outcomes({ deliveries }) {
  if (!deliveries.length) return html`<${None} />`;
  const badge = (status) => {
    const amount = deliveries.filter((delivery) => delivery.status === status).length;
    return amount > 0 && html`<${Badge} status=${status}>${amount} ${status}<//>`;
  };
  return html`<span class="tags">${["dead", "pending", "succeeded", "canceled"].map(badge)}</span>`;
}

const COLUMNS = {
  Type: (event) => event.type,
  Data: (event) => html`<code class="preview">${event.data.slice(0, PREVIEW_LENGTH)}</code>`,
  Source: (event) => html`<span class="whole"><${Source} event=${event} /></span>`,
  Deliveries: (event) => html`<${Outcomes} deliveries=${event.deliveries} />`,
  Time: (event) => html`<${Time} at=${event.timestamp} />`,
};

/** `without` names a column to leave out. */
export function EventList({ without, ...listing }) {
  const columns = { ...COLUMNS };
  delete columns[without];
  const href = (event) => link(`events/${event.id}`);
  return html`<${Listing} columns=${columns} href=${href} ...${listing} />`;
}
