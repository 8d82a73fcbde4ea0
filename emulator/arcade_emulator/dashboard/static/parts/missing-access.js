// The way on from a tool call that its user had not authorized.
import { control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Action } from "../ui/actions.js";
import { Card } from "../ui/layout.js";

/** What stands in the way now, in words, and the label of the button that removes it. */
function obstacle({ provider_id, scopes }, user, connection) {
  if (!connection) return [`${user} has no ${provider_id} connection.`, "Connect the user"];
  if (connection.connection_status === "expired") {
    const expired = `The ${provider_id} connection of ${user} has expired.`;
    if (connection.binding === "mcp") return [`${expired} It is MCP-managed, so delete it first.`];
    return [expired, "Reconnect the user"];
  }
  const missing = scopes.filter((scope) => !connection.scopes.includes(scope));
  if (!missing.length) return [`${user} may call this tool now. Your app has to call it again.`];
  const label = missing.length > 1 ? "Grant the scopes" : "Grant the scope";
  return [`${user} has not granted ${missing.join(" and ")}.`, label];
}

/** `connection` is the user's to the tool's provider, if there is one. */
export function MissingAccess({ tool, user, connection, provider }) {
  const [words, label] = obstacle(tool, user, connection);
  if (label && provider?.status !== "active") {
    const way = html`<a class="button" href=${link("providers")}>Go to Auth providers</a>`;
    const state = provider ? "is disabled. Enable it" : "has been deleted. Create it again";
    return html`
      <${Card} title="Authorization" actions=${way}>
        <p class="body">${words} The auth provider ${tool.provider_id} ${state} first.</p>
      <//>`;
  }
  const grant = () =>
    control.post("/connections", {
      user_id: user,
      provider_id: tool.provider_id,
      scopes: [...(connection?.scopes ?? []), ...tool.scopes],
      binding: connection?.binding,
      wait: false,
    });
  return html`
    <${Card} title="Authorization"
      actions=${label && html`<${Action} kind="primary" run=${grant}>${label}<//>`}>
      <p class="body">${words}</p>
    <//>`;
}
