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
import { Timeline } from "./timeline.js";

const pathOf = (delivery) => `/webhooks/${delivery.webhook_id}/deliveries/${delivery.id}`;

export function Retry({ delivery }) {
  async function retry() {
    await arcade.post(`${pathOf(delivery)}/retry`);
    return "The delivery starts a new run of attempts.";
  }
  return delivery.status === "dead" && html`<${Action} run=${retry}>Retry<//>`;
}

async function copyAsCurl(delivery) {
  const request = await control.get(`${pathOf(delivery)}/request`);
  if (await copy(curlCommand(request))) return "Copied, newly signed. Run it within five minutes.";
}

function story({ status, attempts, next_attempt_at }, webhook, now) {
  const span =
    attempts.length && secondsBetween(attempts[0].attempted_at, attempts.at(-1).attempted_at);
  const made = count(attempts.length, "attempt") + (span ? ` over ${duration(span)}` : "");
  if (status === "succeeded") return `Accepted after ${made}.`;
  if (status === "dead") return `Given up after ${made}.`;
  if (status === "canceled") return `Canceled after ${made}, when its webhook was deleted.`;
  if (!webhook?.enabled) return "It waits until its webhook is enabled.";
  if (secondsBetween(now, next_attempt_at) <= 0) return "An attempt is under way.";
  return `The next attempt is ${relative(next_attempt_at, now)}.`;
}

/** `webhook` is missing once it has been deleted. */
export function Delivery({ delivery, webhook }) {
  const { query } = route.use();
  const { now } = world.use();
  const element = useRef();
  const chosen = query.delivery === delivery.id;
  useEffect(() => void (chosen && element.current.scrollIntoView({ block: "nearest" })), []);
  const attempt = (chosen && delivery.attempts[query.attempt - 1]) || delivery.attempts.at(-1);
  const target = webhook
    ? html`<a href=${link(`webhooks/${webhook.id}`)}>${hidePassword(webhook.url)}</a>`
    : "a deleted webhook";
  return html`
    <section class="card delivery" ref=${element} aria-label="Delivery ${delivery.id}">
      <header>
        <div>
          <div class="title"><h2>Delivery to ${target}</h2><${Badge}
            status=${delivery.status} /></div>
          <p class="muted">${story(delivery, webhook, now)}</p>
        </div>
        <div class="actions">
          <${Copyable} text=${delivery.id} what="delivery's id" />
          ${webhook && html`<${Retry} delivery=${delivery} />`}
        </div>
      </header>
      <${Timeline} delivery=${delivery} selected=${attempt} />
      ${
        attempt &&
        html`<${Attempt} attempt=${attempt} body=${delivery.body}>
        ${webhook && html`<${Action} run=${() => copyAsCurl(delivery)}>Copy as curl<//>`}
      <//>`
      }
    </section>`;
}
