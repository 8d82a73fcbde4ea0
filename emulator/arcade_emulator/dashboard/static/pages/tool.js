import { control } from "../lib/api.js";
import { count, hidePassword } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Faults } from "../parts/faults.js";
import { Card, Facts, Heading, JsonCard, Live } from "../ui/layout.js";
import { Tags } from "../ui/values.js";
import { Calls, kindOf } from "./tool-calls.js";

export function Tool({ id }) {
  function draw(tool) {
    const facts = {
      Kind: kindOf(tool),
      Provider: tool.provider_id,
      Scopes: tool.provider_id && html`<${Tags} items=${tool.scopes} />`,
      "Result from": tool.result_url && hidePassword(tool.result_url),
      "Took effect": count(tool.effects, "time"),
    };
    return html`
      <${Heading} title=${tool.name} />
      <div class="columns">
        <${Card} title="Details"><${Facts} of=${facts} /><//>
        <div class="stack">
          ${tool.result && html`<${JsonCard} title="Result" text=${tool.result} />`}
          ${tool.error && html`<${JsonCard} title="Error" text=${tool.error} />`}
          <${Faults} section="tools" id=${id} />
        </div>
      </div>
      <${Calls} tool=${tool.name} />`;
  }
  return html`<${Live} load=${() => control.get(`/tools/${id}`)}>${draw}<//>`;
}
