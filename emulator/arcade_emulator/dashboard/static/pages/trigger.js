import { arcade, control } from "../lib/api.js";
import { duration } from "../lib/format.js";
import { Verbatim } from "../lib/json.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { EventList, INGRESS_TYPES, ItsEvents, NoEvents } from "../parts/event-list.js";
import { Faults } from "../parts/faults.js";
import { JsonField } from "../parts/fields.js";
import { awaitedState, GMAIL, SendMail } from "../parts/mail.js";
import { Reconnect, remedy } from "../parts/reconnect.js";
import { MAIL_COLUMNS, Unaccepted } from "../parts/unaccepted.js";
import { Delete, Opens, Toggle } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { FormDialog } from "../ui/form.js";
import { Card, Facts, Heading, JsonCard, Live, Notices } from "../ui/layout.js";
import { Enabled, Time } from "../ui/values.js";
import { ConfigFields, Health, isConfigurable, readConfig } from "./triggers.js";

const BY_INGRESS = [...INGRESS_TYPES.values()];
const WEBHOOKS_GET_ALL =
  "A webhook that lists this type gets every event that the ingress accepts, even if this " +
  "trigger is disabled or its config leaves the event out. The trigger decides only its History.";
const NO_WAY_BACK = "That cannot be mended: delete this trigger, and create another.";

function ConfigDialog({ path, type, config }) {
  async function submit(values, changes) {
    if (!Object.keys(changes).length) return;
    // The API replaces the whole config, and what the user did not touch must stay as it is now.
    const present = (await arcade.get(path)).config;
    await arcade.patch(path, { config: readConfig(type, changes, present) });
  }
  return html`
    <${FormDialog} title="Edit the config" action="Save" submit=${submit}>
      <${ConfigFields} type=${type} config=${config} />
    <//>`;
}

function ObserveDialog({ path, type }) {
  async function submit({ data }) {
    await control.post(`${path}/observations`, { data: new Verbatim("data", data), wait: false });
    if (type.kind !== "poll") return "It is published.";
    const awaited = awaitedState(await control.get(path));
    return `The trigger finds it ${awaited ? `once it is ${awaited}` : "at its next poll"}.`;
  }
  return html`
    <${FormDialog} title="Send an observation" action="Send" submit=${submit}>
      <${JsonField} label="Data" name="data" value=${type.sample_payload ?? undefined}
        hint="What the provider would report. It must fit the type's payload schema." />
    <//>`;
}

/** How a trigger of this type gets something to report: a button, and the same in words. */
function feeding(path, { trigger, type, connection }) {
  if (!connection) return [null, `Its connection was deleted. ${NO_WAY_BACK}`];
  if (type.slug === GMAIL) {
    const button = html`<${SendMail} connection=${connection} triggerId=${trigger.id} />`;
    return [button, "Send a test mail, then move the clock a minute to the next poll."];
  }
  if (BY_INGRESS.includes(type.slug)) {
    const ingress = link(`providers/${type.provider_id}`);
    const button = html`<a class="button" href=${ingress}>Go to its ingress</a>`;
    return [button, "Its events come from signed callbacks to the auth provider's ingress."];
  }
  const button = html`
    <${Opens} dialog=${ObserveDialog} path=${path} type=${type}>Send an observation<//>`;
  return [button, "Send an observation. A polled type finds it at its next poll."];
}

/** Whether the trigger's own account keeps it from working. */
const lacksAccess = (type, connection) =>
  connection.connection_status !== "active" ||
  type.scopes.some((scope) => !connection.scopes.includes(scope));

function troubles({ trigger: { health_reason, blocked_reason }, type, connection }) {
  let step = "A poll that succeeds makes it healthy again.";
  if (!connection) step = NO_WAY_BACK;
  else if (lacksAccess(type, connection)) step = remedy(connection);
  return [
    health_reason && `This trigger is unhealthy: ${health_reason}. ${step}`,
    connection && blocked_reason && `Nothing can arrive: ${blocked_reason}.`,
  ];
}

/** What stands in the way of a first event comes before how to cause one. */
function firstStep({ trigger, type, connection }) {
  if (!connection) return null;
  if (!trigger.enabled) return "It is disabled. Enable it.";
  if (lacksAccess(type, connection)) return `Its account cannot be used. ${remedy(connection)}`;
  return trigger.blocked_reason && `Nothing can arrive: ${trigger.blocked_reason}.`;
}

export function Trigger({ id }) {
  const path = `/triggers/${id}`;
  async function load() {
    const [trigger, types] = await Promise.all([control.get(path), arcade.all("/trigger_types")]);
    const connections = await control.all("/connections", { user_id: trigger.user_id });
    return {
      trigger,
      type: types.find(({ slug }) => slug === trigger.type_slug),
      connection: connections.find((each) => each.id === trigger.connection_id),
    };
  }
  function draw(data) {
    const { trigger, type, connection } = data;
    const interval = type.poll_interval_seconds;
    const [feed, howToFeed] = feeding(path, data);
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
    const configurable = isConfigurable(type);
    const edit = html`
      <${Opens} dialog=${ConfigDialog} path=${path} type=${type}
        config=${trigger.config}>Edit the config<//>`;
    const badges = html`<${Enabled} enabled=${trigger.enabled} /><${Health} trigger=${trigger} />`;
    const advice = firstStep(data) ?? howToFeed;
    const empty = html`<${NoEvents} since=${trigger.created_at}>${advice}<//>`;
    return html`
      <${Heading} title=${trigger.type_slug} badges=${badges} about=${type.description}>
        ${connection && html`<${Reconnect} connection=${connection} />`}
        ${feed}
        <${Toggle} enabled=${trigger.enabled} set=${(enabled) => arcade.patch(path, { enabled })} />
        <${Delete} noun="trigger" list="triggers" remove=${() => arcade.delete(path)}
          consequence="The events that it has published stay." />
      <//>
      <${Notices} tone="bad" texts=${troubles(data)} />
      <${Notices} texts=${[BY_INGRESS.includes(type.slug) && WEBHOOKS_GET_ALL]} />
      <div class="columns">
        <${Card} title="Details" actions=${configurable && edit}><${Facts} of=${facts} /><//>
        ${
          (configurable || interval) &&
          html`<div class="stack">
            ${configurable && html`<${JsonCard} title="Config" text=${trigger.config} />`}
            ${interval && html`<${Faults} section="triggers" id=${id} />`}
          </div>`
        }
      </div>
      <${Card} title="History">
        <${EventList} load=${(query) => arcade.get(`${path}/events`, query)} without="Deliveries"
          empty=${empty} />
      <//>
      <${Unaccepted} title="Mails that its filters left out" columns=${MAIL_COLUMNS}
        load=${() => control.get(`${path}/unaccepted`)} />`;
  }
  return html`<${Live} load=${load} ifGone=${html`<${ItsEvents} id=${id} />`}>${draw}<//>`;
}
