import { arcade, control } from "../lib/api.js";
import { duration } from "../lib/format.js";
import { Verbatim } from "../lib/json.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { EventList } from "../parts/event-list.js";
import { Faults } from "../parts/faults.js";
import { JsonField } from "../parts/fields.js";
import { SendMail } from "../parts/mail.js";
import { Reconnect } from "../parts/reconnect.js";
import { Delete, Opens, Toggle } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { FormDialog } from "../ui/form.js";
import { Card, Empty, Facts, Heading, JsonCard, Live } from "../ui/layout.js";
import { Badge, Enabled, Time } from "../ui/values.js";
import { ConfigFields, readConfig } from "./triggers.js";

const GMAIL = "gmail.message.received";
const BY_INGRESS = ["slack.message.received", "github.push.received"];

function ConfigDialog({ path, type, config }) {
  const submit = (values) => arcade.patch(path, { config: readConfig(type, values) });
  return html`
    <${FormDialog} title="Edit the config" action="Save" submit=${submit}>
      <${ConfigFields} type=${type} config=${config} />
    <//>`;
}

function ObserveDialog({ path, type }) {
  async function submit({ data }) {
    await control.post(`${path}/observations`, { data: new Verbatim("Data", data) });
    return type.kind === "poll" ? "The trigger finds it at its next poll." : "It is published.";
  }
  return html`
    <${FormDialog} title="Send an observation" action="Send" submit=${submit}>
      <${JsonField} label="Data" name="data" value=${type.sample_payload ?? undefined}
        hint="What the provider would report. It must fit the type's payload schema." />
    <//>`;
}

/** How a trigger of this type gets something to report: a button, and the same in words. */
function feeding(path, type, connection) {
  if (type.slug === GMAIL) {
    const button = connection && html`<${SendMail} connection=${connection} />`;
    return [button, "Send a test mail, then move the clock a minute to the next poll."];
  }
  if (BY_INGRESS.includes(type.slug)) {
    const button = html`<a class="button"
    href=${link(`providers/${type.provider_id}`)}>Go to its ingress</a>`;
    return [button, "Its events come from signed callbacks to the auth provider's ingress."];
  }
  const button = html`<${Opens} dialog=${ObserveDialog} path=${path}
    type=${type}>Send an observation<//>`;
  return [button, "Send an observation. A polled type finds it at its next poll."];
}

export function Trigger({ id }) {
  const path = `/triggers/${id}`;
  async function load() {
    const [trigger, types] = await Promise.all([arcade.get(path), arcade.all("/trigger_types")]);
    const connections = await control.all("/connections", { user_id: trigger.user_id });
    return {
      trigger,
      type: types.find(({ slug }) => slug === trigger.type_slug),
      connection: connections.find((each) => each.id === trigger.connection_id),
    };
  }
  function draw({ trigger, type, connection }) {
    const interval = type.poll_interval_seconds;
    const [feed, advice] = feeding(path, type, connection);
    const facts = {
      Id: html`<${Copyable} text=${trigger.id} />`,
      User: connection
        ? html`<a href=${link(`users/${connection.id}`)}>${trigger.user_id}</a>`
        : trigger.user_id,
      Kind: type.kind,
      "Poll interval": interval && duration(interval),
      "Last poll": interval && html`<${Time} at=${trigger.last_polled_at} />`,
      Created: html`<${Time} at=${trigger.created_at} />`,
    };
    const configurable = !BY_INGRESS.includes(type.slug);
    const edit = html`
      <${Opens} dialog=${ConfigDialog} path=${path} type=${type}
        config=${trigger.config}>Edit the config<//>`;
    const badges = html`<${Enabled} enabled=${trigger.enabled} /><${Badge}
      status=${trigger.health} />`;
    return html`
      <${Heading} title=${trigger.type_slug} badges=${badges} about=${type.description}>
        ${connection && html`<${Reconnect} connection=${connection} needed=${type.scopes} />`}
        ${feed}
        <${Toggle} enabled=${trigger.enabled} set=${(enabled) => arcade.patch(path, { enabled })} />
        <${Delete} noun="trigger" list="triggers" remove=${() => arcade.delete(path)}
          consequence="The events that it has published stay." />
      <//>
      ${
        trigger.health_reason &&
        html`<p class="notice bad">This trigger is unhealthy: ${trigger.health_reason}.</p>`
      }
      <div class="columns">
        <${Card} title="Details" actions=${configurable && edit}><${Facts} of=${facts} /><//>
        ${
          configurable &&
          html`<div class="stack">
          <${JsonCard} title="Config" text=${trigger.config} />
          ${interval && html`<${Faults} section="triggers" id=${id} />`}
        </div>`
        }
      </div>
      <${Card} title="History">
        <${EventList} load=${(query) => arcade.get(`${path}/events`, query)} without="Deliveries"
          empty=${html`<${Empty} title="No events yet">${advice}<//>`} />
      <//>`;
  }
  return html`<${Live} load=${load}>${draw}<//>`;
}
