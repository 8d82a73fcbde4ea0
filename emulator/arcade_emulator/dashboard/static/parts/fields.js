// Fields that several forms have.
import { arcade } from "../lib/api.js";
import { indent } from "../lib/json.js";
import { useLive, world } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { Field } from "../ui/form.js";

/** Suggests the types that webhooks listen for. */
export function EventTypeField(field) {
  const { data: webhooks = [] } = useLive(() => arcade.all("/webhooks"));
  const types = webhooks.flatMap((webhook) => webhook.event_types);
  return html`<${Field} label="Event type" placeholder="order.paid" suggestions=${types}
    ...${field} />`;
}

export const JsonField = ({ value = "{}", ...field }) =>
  html`<${Field} rows="6" optional class="mono" value=${indent(value)} ...${field} />`;

export const TimeField = (field) =>
  html`<${Field} class="mono" hint="RFC 3339, with Z or an offset, on the emulator's clock."
    ...${field} />`;

/** The emulator's time, some seconds from now. */
export const fromNow = (seconds) =>
  new Date(Date.parse(world.get().now) + seconds * 1000).toISOString().replace(/\.\d+/, "");
