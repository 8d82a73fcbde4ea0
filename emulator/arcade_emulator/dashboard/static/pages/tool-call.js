import { control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { Copyable } from "../ui/copy.js";
import { Card, Facts, Heading, JsonCard, Live, Notices } from "../ui/layout.js";
import { Message } from "../ui/overlays.js";
import { Tags, Time } from "../ui/values.js";
import { Outcome, toolLink } from "./tool-calls.js";

const ANSWER_LOST =
  "Its answer was lost. The caller cannot know what became of it, and may make it again.";

function draw([call, tools]) {
  const { tool_name, status_code, error, refusal } = call;
  const declared = tools.some(({ name }) => name === tool_name);
  const facts = {
    Id: html`<${Copyable} text=${call.id} />`,
    Tool: declared ? html`<a href=${toolLink(tool_name)}>${tool_name}</a>` : tool_name,
    User: call.user_id,
    Time: html`<${Time} at=${call.called_at} />`,
    Answer: String(status_code ?? "None"),
    Fault: call.fault && html`<${Tags} items=${[call.fault]} />`,
  };
  return html`
    <${Heading} title=${tool_name} badges=${html`<${Outcome} call=${call} />`} />
    <${Notices} texts=${[status_code === null && ANSWER_LOST]} />
    <${Notices} tone="bad" texts=${[refusal && html`<${Message} text=${refusal} />`]} />
    <div class="columns">
      <${Card} title="Details"><${Facts} of=${facts} /><//>
      <${JsonCard} title="Input" text=${call.input} />
    </div>
    ${error && html`<${JsonCard} title="Error" text=${error} />`}
    ${
      call.outcome === "succeeded" &&
      html`<${JsonCard} title="Result" text=${call.result ?? "null"} />`
    }`;
}

export function ToolCall({ id }) {
  const load = () => Promise.all([control.get(`/tool_calls/${id}`), control.all("/tools")]);
  return html`<${Live} load=${load}>${draw}<//>`;
}
