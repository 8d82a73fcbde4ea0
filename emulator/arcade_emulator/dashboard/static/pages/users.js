import { arcade, control } from "../lib/api.js";
import { splitList } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog, plain, Select } from "../ui/form.js";
import { Card, Empty, Heading } from "../ui/layout.js";
import { Listing } from "../ui/table.js";
import { Badge, Tags } from "../ui/values.js";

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
  };
  go(link(`users/${(await control.post("/connections", body)).id}`));
}

function ConnectDialog() {
  const { data: providers } = useLive(() => arcade.all("/admin/auth_providers"));
  if (!providers) return null;
  const names = new Set(providers.map((provider) => provider.provider_id).reverse());
  return html`
    <${FormDialog} title="Connect a user" action="Connect" submit=${connect}>
      <${Field} label="User id" name="user_id" placeholder="user@example.com" />
      <div class="fields">
        <${Select} label="Provider" name="provider_id" options=${plain([...names])} />
        <${Select} label="Bound to" name="binding" options=${Object.entries(BINDINGS)} />
      </div>
      <${Field} label="Scopes" name="scopes" optional
        hint="With spaces between. Leave it empty for all that the provider's triggers need." />
    <//>`;
}

const COLUMNS = {
  User: (connection) => connection.user_id,
  Provider: (connection) => connection.provider_id,
  Status: (connection) => html`<${Badge} status=${connection.connection_status} />`,
  Scopes: (connection) => html`<${Tags} items=${connection.scopes} />`,
  "Bound to": (connection) => BINDINGS[connection.binding],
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
