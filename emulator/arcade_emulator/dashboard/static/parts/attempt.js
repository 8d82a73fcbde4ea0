// What one attempt sent, and what came back.
import { number } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Badge, Text, Time } from "../ui/values.js";
import { accepted, outcome } from "./timeline.js";

const Headers = ({ pairs, label }) => html`
  <${Text} label=${label}>
    ${pairs.map(([name, value]) => html`<span class="key">${name}:</span> ${`${value}\n`}`)}
  <//>`;

function Request({ attempt: { request, url }, body }) {
  if (!request) return html`<p class="muted">Nothing was sent to ${url}.</p>`;
  return html`
    <p><code>POST ${request.url}</code></p>
    <${Headers} label="Request headers" pairs=${Object.entries(request.headers)} />
    <${Text} label="Request body">${request.body}<//>
    ${
      request.body !== body &&
      html`<p
    class="muted">The fault changed this body after signing.</p>`
    }`;
}

const Answer = ({
  attempt: { status_code, duration_ms, error, response_headers, response_body, response_cut },
}) => html`
  ${status_code && html`<p><code>${status_code} after ${number(duration_ms)} ms</code></p>`}
  ${error && html`<p class="notice bad">${error}</p>`}
  ${
    response_headers.length > 0 &&
    html`<${Headers} label="Answer headers" pairs=${response_headers} />`
  }
  ${response_body && html`<${Text} label="Answer body">${response_body}<//>`}
  ${response_cut && html`<p class="notice">The answer is cut: only its start is kept.</p>`}`;

export const Attempt = ({ attempt, body, isCopy, children }) => html`
  <div class="attempt">
    <header>
      <h3>${isCopy ? "Copy" : "Attempt"} ${attempt.number}</h3>
      <${Badge} status=${accepted(attempt) ? "succeeded" : "dead"}>${outcome(attempt)}<//>
      ${attempt.fault && html`<${Badge}>fault: ${attempt.fault}<//>`}
      <${Time} at=${attempt.attempted_at} />
      <div class="actions">${children}</div>
    </header>
    <div><h4>Request</h4><${Request} attempt=${attempt} body=${body} /></div>
    <div><h4>Answer</h4><${Answer} attempt=${attempt} /></div>
  </div>`;
