// What is shown in place of a project that no key at hand opens.
import { enter, MAIN_WORLD, signIn, worldInWords } from "../lib/keys.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { Form } from "../ui/form.js";
import { Brand, KeyField } from "./projects.js";

function Frame({ title, below, children }) {
  useLayoutEffect(() => {
    document.title = `${title} · arcade-emulator`;
    document.querySelector("input, button")?.focus();
  }, [title]);
  return html`
    <main class="sign-in">
      <${Brand} />
      <div class="card"><h1>${title}</h1>${children}</div>
      ${below}
    </main>`;
}

function Prompt({ project, lost, other }) {
  const isFirst = !project || other?.projects[0] === project;
  const firstKey = html`<code>ARCADE_API_KEY</code>`;
  const whereFrom = isFirst
    ? html`The emulator prints it at start, as ${firstKey}.`
    : html`The ${firstKey} that the emulator prints at start opens only its first project. ${" "}
        Another's key is in the config file, or in the first project's switcher.`;
  return html`
    <${Frame} title=${project ? `Open ${project}` : "Open a project"}
      below=${project && html`<a href="/dashboard/">Open another project</a>`}>
      ${
        lost &&
        html`<p class="notice">
          The key that this tab had no longer works. It was changed, or its project is gone.
        </p>`
      }
      <p class="muted">Enter the project's API key. ${whereFrom}</p>
      <${Form} action="Open" submit=${({ key }) => signIn(key.trim(), project)}><${KeyField} /><//>
    <//>`;
}

/** The title and the explanation, if the project is known not to be where it was looked for. */
function absence({ project, lost, other }) {
  if (!project || !other) return null;
  if (lost && lost.world !== MAIN_WORLD && lost.world !== other.world) {
    const why = "A world lasts until it is ended, or until the emulator stops.";
    return [`${project} in ${lost.world} is gone`, why];
  }
  if (other.projects.includes(project)) return null;
  const why =
    `It is not in ${worldInWords(other.world)}. ` +
    "A project that was made while the emulator ran ends at a reset, " +
    "and at a restart without --db.";
  return [lost ? `${project} is gone` : `There is no ${project}`, why];
}

/** `lost` is the key that has stopped working, and `other` is one that works. */
export function Locked({ error, ...state }) {
  const [asking, setAsking] = useState(false);
  if (error) {
    return html`
      <${Frame} title="The dashboard cannot open">
        <p class="notice bad" role="alert">${error.message}</p>
        <p class="muted">This page keeps trying.</p>
      <//>`;
  }
  const absent = !asking && absence(state);
  if (!absent) return html`<${Prompt} ...${state} />`;
  const { project, world } = state.other;
  return html`
    <${Frame} title=${absent[0]}>
      <p class="muted">${absent[1]}</p>
      <div class="actions">
        <button class="primary" onClick=${() => enter(state.other)}>
          Open ${project} in ${worldInWords(world)}
        </button>
        <button onClick=${() => setAsking(true)}>Use a key</button>
      </div>
    <//>`;
}
