import { arcade, control } from "../lib/api.js";
import { count } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { EventList, INGRESS_TYPES, ItsEvents, NoEvents } from "../parts/event-list.js";
import { Ingress, obstacleOf, withIngress } from "../parts/ingress.js";
import { Unaccepted } from "../parts/unaccepted.js";
import { Delete, Toggle } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Card, Facts, Heading, Live, Notices } from "../ui/layout.js";
import { Badge, Time } from "../ui/values.js";

const HAS_INGRESS = "A provider with an ingress cannot be deleted. Remove the ingress first.";

function whatDeletingBreaks({ connections, triggers, hasNamesake }) {
  // Another provider of the same name goes on serving the connections.
  if (hasNamesake || !connections.length) return [];
  const broken = triggers.filter((each) => connections.some(({ id }) => id === each.connection_id));
  const types = [...new Set(broken.map((trigger) => trigger.type_slug))].join(", ");
  return [
    `${count(connections.length, "connection")} will be deleted with it.`,
    broken.length > 0 && `${count(broken.length, "trigger")} will be unhealthy for good: ${types}.`,
  ];
}

function draw(data) {
  const { provider, connections, triggers } = data;
  const path = `/admin/auth_providers/${provider.id}`;
  const setActive = (active) => arcade.patch(path, { status: active ? "active" : "disabled" });
  const facts = {
    Id: html`<${Copyable} text=${provider.id} />`,
    Type: provider.type,
    "Client id": provider.oauth2.client_id,
    Connections: String(connections.length),
    Created: html`<${Time} at=${provider.created_at} />`,
  };
  const [obstacle, remedy] = obstacleOf(provider, connections) ?? [];
  const advice = provider.ingress.configured
    ? (remedy ?? "Each signed, matching callback to the ingress becomes an event.")
    : "Set up the ingress. Each signed, matching callback to it then becomes an event.";
  const blocked = obstacle && provider.status === "active";
  const badges = html`
    <${Badge} status=${provider.status} />
    ${blocked && html`<${Badge} status="blocked">${obstacle}<//>`}`;
  return html`
    <${Heading} title=${provider.provider_id} about=${provider.description} badges=${badges}>
      <${Toggle} enabled=${provider.status === "active"} set=${setActive} />
      <${Delete} noun="auth provider" list="providers" remove=${() => arcade.delete(path)}
        consequence="The events that came through it stay." warnings=${whatDeletingBreaks(data)}
        obstacle=${provider.ingress.configured && HAS_INGRESS} />
    <//>
    <${Notices} tone="bad" texts=${[remedy]} />
    <${Card} title="Details"><${Facts} of=${facts} /><//>
    <${Ingress} provider=${provider} connections=${connections} triggers=${triggers} />
    <${Unaccepted} title="Callbacks that made no event"
      load=${() => control.get(`/auth_providers/${provider.id}/unaccepted`)} />
    ${
      provider.ingress.eligible_types.length > 0 &&
      html`<${Card} title="Events">
        <${EventList} filters=${{ source_id: provider.id }} without="Source"
          empty=${html`<${NoEvents} since=${provider.created_at}>${advice}<//>`} />
      <//>`
    }`;
}

export function Provider({ id }) {
  async function load() {
    const provider = await withIngress(await arcade.get(`/admin/auth_providers/${id}`));
    const { provider_id } = provider;
    const [connections, triggers, providers] = await Promise.all([
      control.all("/connections", { provider_id }),
      arcade.all("/triggers"),
      arcade.all("/admin/auth_providers"),
    ]);
    const hasNamesake = providers.filter((each) => each.provider_id === provider_id).length > 1;
    return { provider, connections, triggers, hasNamesake };
  }
  // A link may have the provider's name, where its events have only its id.
  const type = INGRESS_TYPES.get(id);
  const filters = type && { source_type: "provider_ingress", type };
  const itsEvents = html`<${ItsEvents} id=${id} filters=${filters} />`;
  return html`<${Live} load=${load} ifGone=${itsEvents}>${draw}<//>`;
}
