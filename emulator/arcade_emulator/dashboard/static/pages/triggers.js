import { arcade, control } from "../lib/api.js";
import { Verbatim } from "../lib/json.js";
import { useLive } from "../lib/live.js";
import { html, useState } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { JsonField } from "../parts/fields.js";
import { accountOption } from "../parts/reconnect.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog, Select } from "../ui/form.js";
import { Card, Empty, Heading } from "../ui/layout.js";
import { Listing } from "../ui/table.js";
import { Badge, Enabled, Named, None, Preview, Time } from "../ui/values.js";

const NEW_USER = "new";

/** The names of a config's fields if all are text, and null if only JSON can express it. */
function textFields(type) {
  const { properties = {}, additionalProperties } = JSON.parse(type.config_schema);
  const simple = Object.values(properties).every((property) => property.type === "string");
  return simple && additionalProperties === false ? Object.keys(properties) : null;
}

export function ConfigFields({ type, config = "{}" }) {
  const names = textFields(type);
  if (!names) return html`<${JsonField} label="Config" name="config" value=${config} />`;
  const { required = [] } = JSON.parse(type.config_schema);
  return names.map((name) => {
    const optional = !required.includes(name);
    return html`<${Field} key=${name} label=${name} name="config.${name}" optional=${optional}
      value=${JSON.parse(config)[name]} placeholder=${optional ? "Optional" : null} />`;
  });
}

export const isConfigurable = (type) => textFields(type)?.length !== 0;

/** The config from a form's values. A field that is not among them stays as it is in `base`. */
export function readConfig(type, values, base = "{}") {
  const kept = JSON.parse(base);
  const read = (name) => [name, (values[`config.${name}`] ?? kept[name]) || undefined];
  const fields = textFields(type)?.map(read);
  return fields ? Object.fromEntries(fields) : new Verbatim("config", values.config);
}

function TriggerForm({ types, connections }) {
  const [slug, setSlug] = useState(types[0].slug);
  const [chosen, setChosen] = useState();
  const type = types.find((each) => each.slug === slug);
  const fitting = connections.filter((each) => each.provider_id === type.provider_id);
  const account =
    chosen === NEW_USER ? null : (fitting.find(({ id }) => id === chosen) ?? fitting[0]);
  async function submit(values) {
    const body = { type_slug: slug, config: readConfig(type, values) };
    // One request connects a new user and makes the trigger, so that a refusal leaves neither.
    const made = await (account
      ? arcade.post("/triggers", { ...body, user_id: account.user_id, connection_id: account.id })
      : control.post("/triggers", { ...body, user_id: values.user_id.trim(), wait: false }));
    go(link(`triggers/${made.id}`));
  }
  const accounts = [
    ...fitting.map(accountOption),
    [NEW_USER, `Connect a new ${type.provider_id} user…`],
  ];
  return html`
    <${FormDialog} title="New trigger" action="Create" submit=${submit}>
      <${Select} label="Type" hint=${type.description} value=${slug} onChange=${setSlug}
        options=${types.map((each) => [each.slug, each.name])} />
      <${Select} label="Connected user" options=${accounts} value=${account?.id ?? NEW_USER}
        onChange=${setChosen} />
      ${
        !account &&
        html`<${Field} label="User id" name="user_id"
        placeholder="user@example.com" />`
      }
      <${ConfigFields} key=${slug} type=${type} />
    <//>`;
}

function TriggerDialog() {
  const { data } = useLive(() =>
    Promise.all([arcade.all("/trigger_types"), control.all("/connections")]),
  );
  return data && html`<${TriggerForm} types=${data[0].toReversed()} connections=${data[1]} />`;
}

/** Arcade's health is only about the account. A healthy trigger may still have no way in. */
export const Health = ({ trigger: { health, blocked_reason } }) =>
  health === "healthy" && blocked_reason
    ? html`<${Badge} status="blocked">nothing can arrive<//>`
    : html`<${Badge} status=${health} />`;

export const TRIGGER_COLUMNS = {
  Type: (trigger) => html`<${Named} name=${trigger.type_slug} id=${trigger.id} />`,
  User: (trigger) => html`<span class="roomy">${trigger.user_id}</span>`,
  Config: ({ config }, triggers) =>
    config === "{}"
      ? html`<${None} />`
      : html`<${Preview} text=${config} peers=${triggers.map((each) => each.config)} />`,
  Status: (trigger) => html`<${Enabled} enabled=${trigger.enabled} />`,
  Health: (trigger) => html`<${Health} trigger=${trigger} />`,
  "Last poll": (trigger) => html`<${Time} at=${trigger.last_polled_at} />`,
};

export const triggerLink = ({ id }) => link(`triggers/${id}`);

export function Triggers() {
  const empty = html`
    <${Empty} icon="triggers" title="No triggers yet">
      Choose New trigger to watch a user's Gmail, Slack or GitHub account.
    <//>`;
  return html`
    <${Heading} title="Triggers" about="Events from what happens in a connected user's account.">
      <${Opens} dialog=${TriggerDialog} kind="primary">New trigger<//>
    <//>
    <${Card}>
      <${Listing} load=${(query) => control.get("/triggers", query)} columns=${TRIGGER_COLUMNS}
        empty=${empty} href=${triggerLink} />
    <//>`;
}
