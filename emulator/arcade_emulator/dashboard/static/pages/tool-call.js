import { arcade, control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Cause, Outcome } from "../parts/cause.js";
import { MissingAccess } from "../parts/missing-access.js";
import { Copyable } from "../ui/copy.js";
import { Card, Facts, Heading, JsonCard, Live, Notices } from "../ui/layout.js";
import { Message } from "../ui/overlays.js";
import { Tags, Time } from "../ui/values.js";
import { toolLink } from "./tool-calls.js";

const ANSWER_LOST =
  "Its answer was lost. The caller cannot know what became of it, and may make it again.";

function draw({ call, tool, connection, provider }) {
  const { tool_name, user_id, status_code, error, refusal } = call;
  const wasUnauthorized = status_code === 403 && !call.fault && tool?.provider_id;
  const facts = {
    Id: html`<${Copyable} text=${call.id} />`,
    Tool: tool ? html`<a href=${toolLink(tool_name)}>${tool_name}</a>` : tool_name,
    User: connection ? html`<a href=${link(`users/${connection.id}`)}>${user_id}</a>` : user_id,
    Time: html`<${Time} at=${call.called_at} />`,
    Answer: String(status_code ?? "None"),
    Fault: call.fault && html`<${Tags} items=${[call.fault]} />`,
  };
  return html`
    <${Heading} title=${tool_name} badges=${html`<${Outcome} call=${call} />`} />
    <${Notices} texts=${[status_code === null && ANSWER_LOST]} />
    <${Notices} tone="bad" texts=${[refusal && html`<${Message} text=${refusal} />`]} />
    ${
      wasUnauthorized &&
      html`<${MissingAccess} tool=${tool} user=${user_id} connection=${connection}
        provider=${provider} />`
    }
    <div class="columns">
      <${Card} title="Details"><${Facts} of=${facts} /><//>
      <${JsonCard} title="Input" text=${call.input} />
    </div>
    <${Cause} cause=${call.cause} />
    ${error && html`<${JsonCard} title="Error" text=${error} />`}
    ${
      call.outcome === "succeeded" &&
      html`<${JsonCard} title="Result" text=${call.result ?? "null"} />`
    }`;
}

export function ToolCall({ id }) {
  async function load() {
    const [call, tools, providers] = await Promise.all([
      control.get(`/tool_calls/${id}`),
      control.all("/tools"),
      arcade.all("/admin/auth_providers"),
    ]);
    const tool = tools.find(({ name }) => name === call.tool_name);
    const account = { user_id: call.user_id, provider_id: tool?.provider_id };
    const hasAccount = Object.values(account).every(Boolean);
    const [connection] = hasAccount ? await control.all("/connections", account) : [];
    // Of several providers with one name, the newest serves.
    const provider = providers.find(({ provider_id }) => provider_id === tool?.provider_id);
    return { call, tool, connection, provider };
  }
  return html`<${Live} load=${load}>${draw}<//>`;
}
