import { arcade, control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { EventList } from "../parts/event-list.js";
import { Ingress } from "../parts/ingress.js";
import { Delete, Toggle } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Card, Empty, Facts, Heading, Live } from "../ui/layout.js";
import { Badge, Time } from "../ui/values.js";
import { withIngress } from "./providers.js";

function draw({ provider, connections }) {
  const path = `/admin/auth_providers/${provider.id}`;
  const setActive = (active) => arcade.patch(path, { status: active ? "active" : "disabled" });
  const facts = {
    Id: html`<${Copyable} text=${provider.id} />`,
    Type: provider.type,
    "Client id": provider.oauth2.client_id,
    Connections: String(connections.length),
    Created: html`<${Time} at=${provider.created_at} />`,
  };
  const empty = html`
    <${Empty} title="No events yet">
      Each signed, matching callback to the ingress becomes an event.
    <//>`;
  return html`
    <${Heading} title=${provider.provider_id} about=${provider.description}
      badges=${html`<${Badge} status=${provider.status} />`}>
      <${Toggle} enabled=${provider.status === "active"} set=${setActive} />
      <${Delete} noun="auth provider" list="providers" remove=${() => arcade.delete(path)}
        consequence="Its connections are deleted with it. The events stay." />
    <//>
    <${Card} title="Details"><${Facts} of=${facts} /><//>
    <${Ingress} provider=${provider} connections=${connections} />
    ${
      provider.ingress.eligible_types.length > 0 &&
      html`<${Card} title="Events">
      <${EventList} load=${(query) => control.get("/events", query)}
        filters=${{ source_id: provider.id }}
        without="Source" empty=${empty} />
    <//>`
    }`;
}

export function Provider({ id }) {
  async function load() {
    const provider = await withIngress(await arcade.get(`/admin/auth_providers/${id}`));
    return {
      provider,
      connections: await control.all("/connections", { provider_id: provider.provider_id }),
    };
  }
  return html`<${Live} load=${load}>${draw}<//>`;
}
