// Fields that several forms have.
import { arcade } from "../lib/api.js";
import { indent } from "../lib/json.js";
import { useLive } from "../lib/live.js";
import { readEventType } from "../lib/parse.js";
import { html } from "../lib/preact.js";
import { Field } from "../ui/form.js";

const listedTypes = async () =>
  (await arcade.all("/webhooks")).flatMap((webhook) => webhook.event_types);

/** What was typed into an `EventTypeField`, which began with the type `first`. */
export const typeFrom = async (field, text, first) =>
  readEventType(field, text, [first, ...(await listedTypes())]);

/** Suggests the types that webhooks listen for. */
export function EventTypeField(field) {
  const { data: types = [] } = useLive(listedTypes);
  return html`<${Field} label="Event type" placeholder="order.paid" suggestions=${types}
    ...${field} />`;
}

export const JsonField = ({ value = "{}", ...field }) =>
  html`<${Field} rows="6" optional class="mono" value=${indent(value)} ...${field} />`;

export const TimeField = ({
  hint = "On the emulator's clock, in UTC or with an offset.",
  ...field
}) => html`<${Field} class="mono" hint=${hint} ...${field} />`;

export const later = (time, seconds) => new Date(Date.parse(time) + seconds * 1000).toISOString();
