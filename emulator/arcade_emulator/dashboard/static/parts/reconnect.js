import { arcade } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { Action } from "../ui/actions.js";

/** The scopes that some triggers need. */
export const scopesOf = (triggers, types) =>
  types
    .filter((type) => triggers.some((each) => each.type_slug === type.slug))
    .flatMap((type) => type.scopes);

/** Leads to the consent page, while a connection is expired or lacks a `needed` scope. */
export function Reconnect({ connection, needed }) {
  const scopes = [...new Set([...connection.scopes, ...needed])];
  const lacking = needed.some((scope) => !connection.scopes.includes(scope));
  if (connection.binding === "mcp" || (connection.connection_status === "active" && !lacking))
    return null;
  async function reconnect() {
    const { url } = await arcade.post("/auth/authorize", {
      user_id: connection.user_id,
      auth_requirement: {
        provider_id: connection.provider_id,
        provider_type: "oauth2",
        oauth2: { scopes },
      },
      next_uri: location.origin + location.pathname,
    });
    if (url) location.assign(url);
  }
  return html`<${Action} kind="primary" run=${reconnect}>Reconnect<//>`;
}
