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

function draw([event, webhooks]) {
  const facts = {
    Id: html`<${Copyable} text=${event.id} />`,
    Time: html`<${Time} at=${event.timestamp} />`,
    Source: html`<${Source} event=${event} />`,
    "Source id":
      event.source_id && html`<${Copyable} text=${event.source_id} what="source's id" />`,
  };
  const toWebhooks = html`<a class="button" href=${link("webhooks")}>Go to Webhooks</a>`;
  const delivery = (each) => {
    const webhook = webhooks.find(({ id }) => id === each.webhook_id);
    return html`<${Delivery} key=${each.id} delivery=${each} webhook=${webhook} />`;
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
        : html`<${Card}>
          <${Empty} icon="webhooks" title="No delivery" action=${toWebhooks}>
            No enabled webhook listed this type at the time. Create one, then use its Replay.
          <//>
        <//>`
    }`;
}

export function Event({ id }) {
  const load = () => Promise.all([control.get(`/events/${id}`), arcade.all("/webhooks")]);
  return html`<${Live} load=${load}>${draw}<//>`;
}
