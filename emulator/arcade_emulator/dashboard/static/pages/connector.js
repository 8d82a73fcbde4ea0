import { emulator } from "../lib/api.js";
import { count } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { route } from "../lib/router.js";
import { Action } from "../ui/actions.js";
import { Copyable, CopyButton } from "../ui/copy.js";
import { Card, Empty, Facts, Heading, Live, Notices } from "../ui/layout.js";
import { Message } from "../ui/overlays.js";
import { Listing, Tabs } from "../ui/table.js";
import { Badge, None, Time } from "../ui/values.js";
import { connectorPath } from "./connectors.js";

function Result({ message: { status, error, rows } }) {
  if (error) return html`<span><${Message} text=${error} /></span>`;
  return status === "succeeded" ? `${count(rows, "row")} upserted` : html`<${None} />`;
}

function Resend({ path, message }) {
  async function resend() {
    await emulator.post(`${path}/messages/${message.id}/resend`);
    return `The message \`${message.id}\` goes down its flow again.`;
  }
  return message.status !== "pending" && html`<${Action} run=${resend}>Resend<//>`;
}

const columns = (path) => ({
  Message: (message) => html`<code class="whole">${message.id}</code>`,
  Status: (message) => html`
    <span class="actions whole">
      <${Badge} status=${message.status} /><${Resend} path=${path} message=${message} />
    </span>`,
  Result: (message) => html`<${Result} message=${message} />`,
  Runs: (message) => message.runs,
  User: (message) => html`<span class="roomy">${message.user}</span>`,
  File: (message) => html`<${CopyButton} text=${message.file} what="path of its file" />`,
  Received: (message) => html`<${Time} at=${message.received_at} />`,
});

function Messages({ path }) {
  const { status = "" } = route.use().query;
  const tabs = html`
    <${Tabs} name="status" label="Status"
      values=${["pending", "succeeded", "skipped", "failed"]} />`;
  const empty = status
    ? html`<${Empty} title="No ${status} messages">Choose All to see any others.<//>`
    : html`<${Empty} title="No messages">
        Each request that its endpoint accepts becomes one. Point a webhook at the endpoint.
      <//>`;
  return html`
    <${Card} title="Messages" actions=${tabs}>
      <${Listing} load=${(query) => emulator.get(`${path}/messages`, query)} filters=${{ status }}
        columns=${columns(path)} empty=${empty} />
    <//>`;
}

export function Connector({ id }) {
  const { workspace = "Default" } = route.use().query;
  const path = connectorPath(encodeURIComponent(workspace), id);
  function draw(connector) {
    const facts = {
      Endpoint: html`<${Copyable} text=${connector.url} what="endpoint" />`,
      Workspace: connector.workspace,
      Format: connector.format,
      "Output folder": html`<${Copyable} text=${connector.output_dir} what="folder's path" />`,
    };
    return html`
      <${Heading} title=${connector.id} />
      <${Notices} texts=${connector.warnings.map((text) => html`<${Message} text=${text} />`)} />
      <${Card} title="Details"><${Facts} of=${facts} /><//>
      <${Messages} key=${path} path=${path} />`;
  }
  return html`<${Live} load=${() => emulator.get(path)} subject=${path}>${draw}<//>`;
}
