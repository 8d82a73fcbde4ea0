import { arcade, control } from "../lib/api.js";
import { splitList } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { html, useState } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { ConnectionStatus } from "../parts/reconnect.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog, plain, Select } from "../ui/form.js";
import { Card, Empty, Heading, Notices } from "../ui/layout.js";
import { Listing } from "../ui/table.js";
import { Tags } from "../ui/values.js";

export const BINDINGS = {
  project: "This project",
  organization: "The organization",
  mcp: "An MCP server",
};

async function connect({ user_id, provider_id, binding, scopes }) {
  const listed = splitList(scopes, /[\s,]/);
  const body = {
    user_id: user_id.trim(),
    provider_id,
    binding,
    scopes: listed.length ? listed : undefined,
    wait: false,
  };
  go(link(`users/${(await control.post("/connections", body)).id}`));
}

/** The button's label, and a warning if the user has a connection to that provider already. */
function whatHappens(existing) {
  if (!existing) return ["Connect"];
  const has = `${existing.user_id} has a ${existing.provider_id} connection`;
  if (existing.connection_status === "active") {
    return ["Add the scopes", `${has} already. This only adds the scopes that it lacks.`];
  }
  if (existing.binding === "mcp") {
    return [null, `${has} that has expired. It is MCP-managed, so delete it first.`];
  }
  const effect = "This reconnects it, with the scopes below in place of its old ones.";
  return ["Reconnect", `${has} that has expired. ${effect}`];
}

function ConnectForm({ names, connections }) {
  const [user, setUser] = useState("");
  const [provider, setProvider] = useState(names[0]);
  const [binding, setBinding] = useState("project");
  const existing = connections.find(
    (each) => each.user_id === user.trim() && each.provider_id === provider,
  );
  const [action, warning] = whatHappens(existing);
  // A connection keeps its binding.
  const bindings = Object.entries(BINDINGS).filter(
    ([each]) => each === (existing?.binding ?? each),
  );
  return html`
    <${FormDialog} title="Connect a user" action=${action} submit=${connect}>
      <${Field} label="User id" name="user_id" placeholder="user@example.com"
        onInput=${(event) => setUser(event.target.value)} />
      <div class="fields">
        <${Select} label="Provider" name="provider_id" options=${plain(names)} value=${provider}
          onChange=${setProvider} />
        <${Select} label="Bound to" name="binding" options=${bindings} value=${binding}
          onChange=${setBinding} />
      </div>
      <${Notices} texts=${[warning]} />
      <${Field} label="Scopes" name="scopes" optional
        hint="With spaces between. Leave it empty for all that the provider's triggers need." />
    <//>`;
}

function ConnectDialog() {
  const { data } = useLive(() =>
    Promise.all([arcade.all("/admin/auth_providers"), control.all("/connections")]),
  );
  if (!data) return null;
  const names = [...new Set(data[0].map((provider) => provider.provider_id).reverse())];
  if (!names.length) {
    return html`
      <${FormDialog} title="Connect a user">
        <p>This project has no auth provider to connect to. Create one under Auth providers.</p>
      <//>`;
  }
  return html`<${ConnectForm} names=${names} connections=${data[1]} />`;
}

const COLUMNS = {
  User: (connection) => connection.user_id,
  Provider: (connection) => html`<span class="roomy">${connection.provider_id}</span>`,
  Status: (connection) => html`<${ConnectionStatus} connection=${connection} />`,
  Scopes: (connection) => html`<${Tags} items=${connection.scopes} />`,
  "Bound to": (connection) => html`<span class="whole">${BINDINGS[connection.binding]}</span>`,
};

export function Users() {
  const empty = html`
    <${Empty} icon="users" title="No connected users yet">
      Choose Connect a user. You can then give the account a trigger, expire it and reconnect it.
    <//>`;
  return html`
    <${Heading} title="Connected users" about="Emulated accounts that users have authorized.">
      <${Opens} dialog=${ConnectDialog} kind="primary">Connect a user<//>
    <//>
    <${Card}>
      <${Listing} load=${(query) => control.get("/connections", query)} columns=${COLUMNS}
        empty=${empty}
        href=${({ id }) => link(`users/${id}`)} />
    <//>`;
}
