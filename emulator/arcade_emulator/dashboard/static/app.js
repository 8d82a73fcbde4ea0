import { credentials } from "./lib/api.js";
import { enter, findKey } from "./lib/keys.js";
import { INTERVAL_MS } from "./lib/live.js";
import { html, render, useEffect, useState } from "./lib/preact.js";
import { route } from "./lib/router.js";
import { Locked } from "./shell/locked.js";
import { Shell } from "./shell/shell.js";
import { installInputRules } from "./ui/input.js";
import { Overlays } from "./ui/overlays.js";

function App() {
  const { project, world } = route.use();
  const current = credentials.use();
  const [locked, setLocked] = useState(null);
  const open = current?.project === project && current.world === world;

  useEffect(() => {
    if (open) return setLocked(null);
    let wanted = true;
    async function tryToOpen() {
      if (!wanted) return;
      const { found, ...why } = await findKey(project, world).catch((error) => ({ error }));
      // The user may have gone elsewhere meanwhile, and that view looks for its own key.
      if (!wanted) return;
      if (found) return enter(found, { stay: project !== null });
      setLocked({ project, ...why });
      if (why.error) setTimeout(tryToOpen, INTERVAL_MS);
    }
    tryToOpen();
    return () => void (wanted = false);
  }, [project, world, open]);

  if (open) return html`<${Shell} key=${current.key} /><${Overlays} />`;
  return locked?.project === project && html`<${Locked} key=${project} ...${locked} />`;
}

installInputRules();
render(html`<${App} />`, document.getElementById("app"));
