import { arcade, control } from "../lib/api.js";
import { curlCommand } from "../lib/curl.js";
import { count, duration, hidePassword, relative, secondsBetween } from "../lib/format.js";
import { world } from "../lib/live.js";
import { html, useEffect, useRef } from "../lib/preact.js";
import { link, route } from "../lib/router.js";
import { Action } from "../ui/actions.js";
import { copy, Copyable } from "../ui/copy.js";
import { Badge } from "../ui/values.js";
import { Attempt } from "./attempt.js";
import { CallsOfDelivery } from "./cause.js";
import { FaultNotice } from "./faults.js";
import { isCopy, tally, Timeline } from "./timeline.js";

const pathOf = (delivery) => `/webhooks/${delivery.webhook_id}/deliveries/${delivery.id}`;

/** A pending delivery of a disabled webhook is held: no attempt is planned for it. */
export const statusOf = ({ status }, webhook) =>
  status === "pending" && webhook && !webhook.enabled ? "held" : status;

export function Retry({ delivery, webhook }) {
  async function retry() {
    await arcade.post(`${pathOf(delivery)}/retry`);
    return "The delivery starts a new run of attempts.";
  }
  const possible = delivery.status === "dead" && webhook?.enabled;
  return possible && html`<${Action} run=${retry}>Retry<//>`;
}

async function copyAsCurl(delivery) {
  const request = await control.get(`${pathOf(delivery)}/request`);
  if (!(await copy(curlCommand(request)))) return;
  return `Copied, newly signed, for ${request.url}. Run it within five minutes.`;
}

function story({ status, attempts, next_attempt_at }, webhook, now) {
  const span =
    attempts.length && secondsBetween(attempts[0].attempted_at, attempts.at(-1).attempted_at);
  const [amount, copies] = tally(attempts);
  const made = count(amount, "attempt") + copies + (span ? ` over ${duration(span)}` : "");
  if (status === "succeeded") return `Accepted after ${made}.`;
  if (status === "dead") {
    const disabled = webhook && !webhook.enabled;
    return `Given up after ${made}.${disabled ? " Enable its webhook to retry." : ""}`;
  }
  if (status === "canceled") return `Canceled after ${made}, when its webhook was deleted.`;
  if (!webhook?.enabled) return "Held until its webhook is enabled.";
  if (secondsBetween(now, next_attempt_at) <= 0) return "An attempt is under way.";
  return `The next attempt is ${relative(next_attempt_at, now)}.`;
}

/** A URL without what an attempt's record leaves out or spells in another way. */
function comparable(text) {
  if (!URL.canParse(text)) return text;
  const { origin, pathname, search } = new URL(text);
  return origin + unescape(pathname + search);
}

/** Where the delivery went, or will go next, and in words how that differs from the rest. */
function destination({ status, attempts }, webhook) {
  const current = webhook && hidePassword(webhook.url);
  const url = (status === "pending" ? current : attempts.at(-1)?.url) ?? current;
  const differs = (other) => comparable(other) !== comparable(url);
  const earlier = new Set(attempts.map((attempt) => attempt.url).filter(differs));
  const notes = [
    earlier.size > 0 && `Earlier attempts were for ${[...earlier].join(" and ")}.`,
    webhook && differs(current) && `Its webhook now points to ${current}.`,
    !webhook && status !== "canceled" && "Its webhook has been deleted.",
  ];
  return { url: url ?? "a deleted webhook", notes: notes.filter(Boolean) };
}

/** `webhook` is missing once it has been deleted. `calls` is a page of the event's tool calls. */
export function Delivery({ delivery, webhook, calls, tellsOfFaults }) {
  const { query } = route.use();
  const { now } = world.use();
  const element = useRef();
  const chosen = query.delivery === delivery.id;
  useEffect(() => void (chosen && element.current.scrollIntoView({ block: "nearest" })), []);
  const attempt = (chosen && delivery.attempts[query.attempt - 1]) || delivery.attempts.at(-1);
  const { url, notes } = destination(delivery, webhook);
  const target = webhook ? html`<a href=${link(`webhooks/${webhook.id}`)}>${url}</a>` : url;
  const status = statusOf(delivery, webhook);
  const planned = status === "held" ? [] : delivery.planned;
  return html`
    <section class="card delivery" ref=${element} aria-label="Delivery ${delivery.id}"
      aria-current=${chosen}>
      <header>
        <div>
          <div class="title"><h2>Delivery to ${target}</h2><${Badge} status=${status} /></div>
          <p class="muted">${[story(delivery, webhook, now), ...notes].join(" ")}</p>
        </div>
        <div class="actions">
          <${Copyable} text=${delivery.id} what="delivery's id" />
          <${Retry} delivery=${delivery} webhook=${webhook} />
        </div>
      </header>
      ${webhook && tellsOfFaults && html`<${FaultNotice} webhook=${webhook} />`}
      <${Timeline} delivery=${{ ...delivery, planned }} selected=${attempt} />
      <${CallsOfDelivery} delivery=${delivery} page=${calls} />
      ${
        attempt &&
        html`<${Attempt} attempt=${attempt} body=${delivery.body}
        isCopy=${isCopy(attempt, delivery.attempts)}>
        ${webhook && html`<${Action} run=${() => copyAsCurl(delivery)}>Copy as curl<//>`}
      <//>`
      }
    </section>`;
}
