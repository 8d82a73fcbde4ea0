// Recovery and replay, which both reach back to a time.
import { arcade } from "../lib/api.js";
import { count } from "../lib/format.js";
import { html, useState } from "../lib/preact.js";
import { FormDialog, Select } from "../ui/form.js";
import { fromNow, TimeField } from "./fields.js";

const EARLIEST = "1970-01-01T00:00:00Z";
const REACHES = [
  ["all", "All that is retained"],
  ["since", "Since a time"],
];

function SinceDialog({ route, outcome, children, ...dialog }) {
  const [reach, setReach] = useState("all");
  const submit = async ({ since = EARLIEST }) =>
    outcome((await arcade.post(route, { since: since.trim() })).count);
  return html`
    <${FormDialog} submit=${submit} ...${dialog}>
      <p>${children}</p>
      <${Select} label="How far back" options=${REACHES} value=${reach} onChange=${setReach} />
      ${
        reach === "since" &&
        html`<${TimeField} label="Since" name="since"
        value=${fromNow(-86400)} />`
      }
    <//>`;
}

export const RecoverDialog = ({ path }) => html`
  <${SinceDialog} title="Recover dead deliveries" action="Recover"
    route="${path}/recover_deliveries"
    outcome=${(amount) => `Requeued ${count(amount, "dead delivery", "dead deliveries")}.`}>
    Each dead delivery starts a new run of attempts, under the same id.
  <//>`;

export const ReplayDialog = ({ path }) => html`
  <${SinceDialog} title="Replay missed events" action="Replay" route="${path}/replay_missing"
    outcome=${(amount) => `Replayed ${count(amount, "missed event")}.`}>
    Each matching event that has no delivery for this webhook gets one.
  <//>`;
