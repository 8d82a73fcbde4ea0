import { html, useState } from "../lib/preact.js";
import { Icon } from "./icons.js";
import { Dialog, openDialog } from "./overlays.js";

const COPIED_MS = 1500;

/** False if the browser refused, as it does on plain HTTP beyond loopback. */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    openDialog(html`
      <${Dialog} title="Copy by hand">
        <p>The browser does not let this page use the clipboard.</p>
        <textarea class="mono" readonly rows="8" aria-label="Text to copy" value=${text}
          onFocus=${(event) => event.target.select()} />
      <//>`);
    return false;
  }
}

export function CopyButton({ text, what }) {
  const [copied, setCopied] = useState(false);
  async function click() {
    setCopied(await copy(text));
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  const label = copied ? "Copied" : `Copy the ${what}`;
  return html`
    <button type="button" class="bare" aria-label=${label} title=${label} onClick=${click}>
      <${Icon} name=${copied ? "check" : "copy"} />
    </button>`;
}

export const Copyable = ({ text, what = "id" }) =>
  html`<span class="copyable"><code>${text}</code><${CopyButton} text=${text}
    what=${what} /></span>`;
