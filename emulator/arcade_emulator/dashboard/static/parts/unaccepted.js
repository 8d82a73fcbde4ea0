// The latest requests that an endpoint has refused or dropped, or mails that were left out.
import { useLive } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { Card } from "../ui/layout.js";
import { Message } from "../ui/overlays.js";
import { Table } from "../ui/table.js";
import { Badge, Time } from "../ui/values.js";

const Received = ({ received_at }) => html`<${Time} at=${received_at} />`;

const COLUMNS = {
  Answer: ({ status_code }) =>
    status_code === 200
      ? html`<${Badge} status="pending">200, dropped<//>`
      : html`<${Badge} status="rejected">${status_code}, refused<//>`,
  Why: ({ reason }) => html`<span><${Message} text=${reason} /></span>`,
  Received,
};

/** A mail gets no answer, and a backtick in its subject marks no name. */
export const MAIL_COLUMNS = { Why: ({ reason }) => html`<span>${reason}</span>`, Received };

/** Nothing while there is none. `load` gives their page, and a `note` goes above them. */
export function Unaccepted({ title, note, load, columns = COLUMNS }) {
  const { data } = useLive(load);
  if (!data?.total_count) return null;
  return html`
    <${Card} title=${title}>
      <p class="body muted">Only the latest are kept, until the emulator stops. ${note}</p>
      <${Table} items=${data.items} columns=${columns} />
    <//>`;
}
