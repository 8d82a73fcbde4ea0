import { credentials } from "./lib/api.js";
import { resume } from "./lib/keys.js";
import { html, render, useEffect, useState } from "./lib/preact.js";
import { route } from "./lib/router.js";
import { SignIn } from "./shell/projects.js";
import { Shell } from "./shell/shell.js";
import { Overlays } from "./ui/overlays.js";

function App() {
  const { project } = route.use();
  const current = credentials.use();
  const [locked, setLocked] = useState(null);
  const open = current !== null && current.project === project;

  useEffect(() => {
    if (open) return setLocked(null);
    resume(project).then(
      (found) => found || setLocked({ project }),
      (error) => setLocked({ project, error }),
    );
  }, [project, open]);

  if (open) return html`<${Shell} key=${current.key} /><${Overlays} />`;
  return locked?.project === project && html`<${SignIn} ...${locked} />`;
}

render(html`<${App} />`, document.getElementById("app"));
