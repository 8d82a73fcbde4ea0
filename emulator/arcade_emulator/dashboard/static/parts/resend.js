// Recovery and replay, which both reach back to a time.
import { arcade, control } from "../lib/api.js";
import { count, stamp } from "../lib/format.js";
import { useLive, world } from "../lib/live.js";
import { parseTime, readTime } from "../lib/parse.js";
import { html, useState } from "../lib/preact.js";
import { FormDialog, Select } from "../ui/form.js";
import { FaultNotice } from "./faults.js";
import { later, TimeField } from "./fields.js";

const EARLIEST = "1970-01-01T00:00:00Z";
const DAY = 86400;
// This reach is no time, since under a frozen clock earlier events have the webhook's own.
const CREATION = "creation";
const CHOSEN = "Since a time";
const NO_TIME = "Give a time, to see how many that is.";

const deadDeliveries = (amount) => count(amount, "dead delivery", "dead deliveries");
const missedEvents = (amount) => count(amount, "missed event");

/**
 * `reaches` maps labels to times, and the first is the default. `preview` puts the backlog since
 * the chosen time, and the whole backlog, into words. It is also given that time.
 */
function SinceDialog({ webhook, route, reaches, suggested, hint, preview, outcome, ...dialog }) {
  const path = `/webhooks/${webhook.id}`;
  const [reach, setReach] = useState(Object.keys(reaches)[0]);
  const [typed, setTyped] = useState(stamp(suggested));
  // "2 h ago" must mean the same time in the count and in the request.
  const [now] = useState(world.get().now);
  const since = reaches[reach] ?? parseTime(typed, now);
  const backlog = (since) =>
    control.get(`${path}/backlog`, { since: since === CREATION ? EARLIEST : since });
  const load = async () => since && Promise.all([backlog(since), backlog(EARLIEST)]);
  const { data, error, outdated } = useLive(load, since);
  async function submit() {
    if (since === CREATION) {
      return outcome((await control.post(`${path}/replay_since_creation`)).count);
    }
    const body = { since: since ?? readTime("since", typed, now) };
    return outcome((await arcade.post(`${path}/${route}`, body)).count);
  }
  const options = [...Object.keys(reaches), CHOSEN].map((label) => [label, label]);
  let counted = "Counting…";
  if (!since || (!outdated && error?.status === 400)) counted = NO_TIME;
  else if (!outdated && error) counted = `This cannot be counted: ${error.message}`;
  else if (!outdated && data) counted = preview(...data, since);
  return html`
    <${FormDialog} submit=${submit} ...${dialog}>
      <p>${dialog.children}</p>
      <${Select} label="How far back" options=${options} value=${reach} onChange=${setReach} />
      ${
        reach === CHOSEN &&
        html`<${TimeField} label="Since" name="since" value=${typed} hint=${hint}
          onInput=${(event) => setTyped(event.target.value)} />`
      }
      <p class="preview-count" aria-live="polite">${counted}</p>
      <${FaultNotice} webhook=${webhook} />
    <//>`;
}

const leftOut = (amount, noun) => (amount > 0 ? ` It leaves out ${noun(amount)} from before.` : "");

export function RecoverDialog({ webhook }) {
  const newestDead = { status: "dead", limit: 1 };
  const { data, error } = useLive(() =>
    arcade.get(`/webhooks/${webhook.id}/deliveries`, newestDead),
  );
  if (!data && !error) return null;
  // A delivery takes over a day to die, so a day back from now would reach none.
  const suggested = later(data?.items[0]?.created_at ?? world.get().now, -DAY);
  const preview = ({ dead_deliveries: chosen }, { dead_deliveries: all }) =>
    `This requeues ${deadDeliveries(chosen)}.${leftOut(all - chosen, deadDeliveries)}`;
  return html`
    <${SinceDialog} title="Recover dead deliveries" action="Recover" route="recover_deliveries"
      webhook=${webhook} reaches=${{ "All that is retained": EARLIEST }} suggested=${suggested}
      hint="In UTC. It is when a delivery was created that counts, not when it died."
      preview=${preview} outcome=${(amount) => `Requeued ${deadDeliveries(amount)}.`}>
      Each dead delivery starts a new run of attempts, under the same id.
    <//>`;
}

const olderThanWebhook = (amount) =>
  amount > 0 ? ` That includes ${count(amount, "event")} from before this webhook existed.` : "";

export function ReplayDialog({ webhook }) {
  const reaches = {
    [`Since ${stamp(webhook.created_at)}, when it was created`]: CREATION,
    "All that is retained, also from before it": EARLIEST,
  };
  function preview({ missed_events, missed_before_creation: older }, whole, since) {
    const [chosen, included] =
      since === CREATION ? [missed_events - older, 0] : [missed_events, older];
    const others = leftOut(whole.missed_events - chosen, missedEvents);
    return `This sends ${missedEvents(chosen)}.${olderThanWebhook(included)}${others}`;
  }
  return html`
    <${SinceDialog} title="Replay missed events" action="Replay" route="replay_missing"
      webhook=${webhook} reaches=${reaches} suggested=${later(world.get().now, -DAY)}
      preview=${preview} outcome=${(amount) => `Replayed ${missedEvents(amount)}.`}>
      Each matching event that has no delivery for this webhook gets one.
    <//>`;
}
