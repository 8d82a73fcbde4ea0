// One message of a connector: what became of it, what it holds, and sending it again.
import { emulator } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useLive, world } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { FormDialog } from "../ui/form.js";
import { Facts, Notices } from "../ui/layout.js";
import { Dialog, Message } from "../ui/overlays.js";
import { None, Text } from "../ui/values.js";

export function Result({ message: { status, error, rows }, map }) {
  if (status === "pending") return html`<${None} />`;
  let words = error ?? (map ? `${count(rows, "row")} upserted` : "Written to its file");
  if (status === "skipped") words = `No row: nothing in its body matches \`${map?.rows}\``;
  return html`<span><${Message} text=${words} /></span>`;
}

export function XmlMap({ map }) {
  const xpath = (text) => html`<code>${text}</code>`;
  const columns = Object.entries(map.columns).map(
    ([name, text]) => html`<p>${name} from ${xpath(text)}</p>`,
  );
  return html`<${Facts} of=${{ "A row for each": xpath(map.rows), Columns: columns }} />`;
}

const Titled = ({ title, text }) =>
  typeof text === "string" &&
  html`<h3>${title}</h3><${Text} label=${title}>${text || html`<${None}>Empty<//>`}<//>`;

export function ContentDialog({ path, message, map }) {
  async function load() {
    if (world.get().is_first_project) return emulator.get(`${path}/messages/${message.id}/content`);
    return { problem: "Only this world's first project is shown the bodies of messages." };
  }
  const { data = {}, error } = useLive(load, null, { polled: false });
  const problem = data.problem ?? error?.message;
  return html`
    <${Dialog} title=${message.id}>
      <div class="content">
        <p><${Result} message=${message} map=${map} /></p>
        <${Notices} tone="bad" texts=${[problem && html`<${Message} text=${problem} />`]} />
        ${map && html`<h3>The map</h3><${XmlMap} map=${map} />`}
        <${Titled} title="The body" text=${data.body} />
        ${map && html`<${Titled} title="The XML that the map sees" text=${data.xml} />`}
        <${Notices} texts=${[data.cut && "Only the start is shown. Its file has the rest."]} />
      </div>
    <//>`;
}

const OVERWRITES = "Its rows replace those with the same key, even ones that newer messages wrote.";

export function ResendDialog({ path, message }) {
  async function submit() {
    await emulator.post(`${path}/messages/${message.id}/resend`);
    return `The message \`${message.id}\` goes down its flow again.`;
  }
  return html`
    <${FormDialog} title="Resend this message?" action="Resend" submit=${submit}>
      <p>Its file is read again, and goes down the flow.</p>
      <${Notices} texts=${[OVERWRITES]} />
    <//>`;
}
