import { arcade } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { queryString } from "../lib/router.js";
import { Action } from "../ui/actions.js";
import { Badge } from "../ui/values.js";

const isReduced = (connection) =>
  connection.connection_status === "active" && connection.missing_scopes.length > 0;

export const ConnectionStatus = ({ connection }) =>
  isReduced(connection)
    ? html`<${Badge} status="reduced">active, scope missing<//>`
    : html`<${Badge} status=${connection.connection_status} />`;

/** A connection as an option of a `Select`. */
export const accountOption = ({ id, user_id, connection_status }) => [
  id,
  connection_status === "active" ? user_id : `${user_id} (${connection_status})`,
];

/** What the user can do about a connection that is expired or lacks a scope. */
export function remedy(connection) {
  if (connection.binding === "mcp") {
    return "An MCP-managed connection cannot use Reconnect: delete it, and connect the user again.";
  }
  return "Choose Reconnect, and approve with every scope ticked.";
}

/** Leads to the consent page, while a connection is expired or lacks a scope. */
export function Reconnect({ connection }) {
  const sound = connection.connection_status === "active" && !isReduced(connection);
  if (connection.binding === "mcp" || sound) return null;
  const { user_id, provider_id } = connection;
  async function reconnect() {
    const { url } = await arcade.post("/auth/authorize", {
      user_id,
      auth_requirement: {
        provider_id,
        provider_type: "oauth2",
        oauth2: { scopes: [...connection.scopes, ...connection.missing_scopes] },
      },
      // If the connection is deleted meanwhile, the flow makes one with another id.
      next_uri: location.origin + location.pathname + queryString({ user_id, provider_id }),
    });
    if (url) location.assign(url);
  }
  return html`<${Action} kind="primary" run=${reconnect}>Reconnect<//>`;
}
