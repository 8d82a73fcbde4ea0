import { arcade, control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Delivery } from "../parts/delivery.js";
import { EmitDialog } from "../parts/emit.js";
import { Source } from "../parts/event-list.js";
import { Opens } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Card, Empty, Facts, Heading, JsonCard, Live } from "../ui/layout.js";
import { Time } from "../ui/values.js";

const MOST_CALLS = 50;
// Each costs a request every second, and an event may have thousands of deliveries.
const MOST_FAULT_NOTICES = 25;

function NoDelivery({ type, webhooks }) {
  const listing = webhooks.filter((webhook) => webhook.event_types.includes(type));
  const webhook = listing.find(({ enabled }) => enabled) ?? listing[0];
  const [path, label] = webhook
    ? [`webhooks/${webhook.id}`, "Go to that webhook"]
    : ["webhooks", "Go to Webhooks"];
  let advice = "Create one, or add the type to one, then use its Replay.";
  if (webhook?.enabled) advice = "One does now: use its Replay.";
  else if (webhook) advice = "One that lists it is disabled: enable it, then use its Replay.";
  return html`
    <${Empty} icon="webhooks" title="No delivery"
      action=${html`<a class="button" href=${link(path)}>${label}</a>`}>
      No enabled webhook listed this type at the time. ${advice}
    <//>`;
}

function draw([event, webhooks, calls]) {
  const facts = {
    Id: html`<${Copyable} text=${event.id} />`,
    Time: html`<${Time} at=${event.timestamp} />`,
    Source: html`<${Source} event=${event} />`,
    "Source id":
      event.source_id && html`<${Copyable} text=${event.source_id} what="source's id" />`,
  };
  const mayBeTriedAgain = event.deliveries
    .filter(({ status }) => status === "pending" || status === "dead")
    .slice(0, MOST_FAULT_NOTICES);
  const delivery = (each) => {
    const webhook = webhooks.find(({ id }) => id === each.webhook_id);
    return html`<${Delivery} key=${each.id} delivery=${each} webhook=${webhook} calls=${calls}
      tellsOfFaults=${mayBeTriedAgain.includes(each)} />`;
  };
  return html`
    <${Heading} title=${event.type}>
      <${Opens} dialog=${EmitDialog} type=${event.type} data=${event.data}>Emit another<//>
    <//>
    <div class="columns">
      <${Card} title="Details"><${Facts} of=${facts} /><//>
      <${JsonCard} title="Data" text=${event.data} />
    </div>
    ${
      event.deliveries.length
        ? event.deliveries.map(delivery)
        : html`<${Card}><${NoDelivery} type=${event.type} webhooks=${webhooks} /><//>`
    }`;
}

export function Event({ id }) {
  const load = () =>
    Promise.all([
      control.get(`/events/${id}`),
      arcade.all("/webhooks"),
      control.get("/tool_calls", { event_id: id, limit: MOST_CALLS }),
    ]);
  return html`<${Live} load=${load}>${draw}<//>`;
}
