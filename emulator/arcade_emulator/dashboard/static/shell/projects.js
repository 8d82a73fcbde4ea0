// Asking for a key, and moving between projects.
import { emulator } from "../lib/api.js";
import { keyOf, remember, signIn } from "../lib/keys.js";
import { world } from "../lib/live.js";
import { html, useLayoutEffect } from "../lib/preact.js";
import { homeOf, route } from "../lib/router.js";
import { Opens } from "../ui/actions.js";
import { Field, Form, FormDialog } from "../ui/form.js";
import { Icon } from "../ui/icons.js";
import { closeDialog, Dialog, openDialog } from "../ui/overlays.js";
import { SecretDialog } from "../ui/secret.js";
import { Badge } from "../ui/values.js";

export const Brand = () =>
  html`<div class="brand"><img src="/dashboard/@static/icon.svg" alt="" />arcade-emulator</div>`;

const KeyField = () => html`
  <${Field} label="API key" name="key" type="password"
    hint="It stays in this tab, and is forgotten when the tab closes." />`;

const submitKey = ({ key }) => signIn(key.trim());

export function SignIn({ project, error }) {
  useLayoutEffect(() => {
    document.title = "API key · arcade-emulator";
    document.querySelector("input").focus();
  }, []);
  return html`
    <main class="sign-in">
      <${Brand} />
      <div class="card">
        <h1>${project ? `Open ${project}` : "Open a project"}</h1>
        <p class="muted">
          ${"Enter the project's API key. The emulator prints its own at start, as "}
          <code>ARCADE_API_KEY</code>.
        </p>
        ${error && html`<p class="notice bad" role="alert">${error.message}</p>`}
        <${Form} action="Open" submit=${submitKey}><${KeyField} /><//>
      </div>
      ${project && html`<a href="/dashboard/">Open another project</a>`}
    </main>`;
}

const OtherKey = () => html`
  <${FormDialog} title="Use another key" action="Open" submit=${submitKey}>
    <p>A key opens its own project, in its own world.</p>
    <${KeyField} />
  <//>`;

function NewProject() {
  async function submit({ org_id, project_id }) {
    const body = { org_id: org_id.trim(), project_id: project_id.trim() };
    const { api_key } = await emulator.post("/projects", body);
    remember(`${body.org_id}/${body.project_id}`, api_key);
    const open = () => signIn(api_key);
    openDialog(html`
      <${SecretDialog} title="The project's API key" what="key" secret=${api_key} done=${open}>
        Your app needs it to reach this project. It is shown only now.
      <//>`);
  }
  return html`
    <${FormDialog} title="New project" action="Create" submit=${submit}>
      <p>It has its own key and data, and shares this clock.</p>
      <${Field} label="Organization id" name="org_id" value=${world.get().org_id} />
      <${Field} label="Project id" name="project_id" placeholder="proj_staging" />
    <//>`;
}

function Switcher() {
  const current = route.use().project;
  const entry = ({ org_id, project_id }) => {
    const project = `${org_id}/${project_id}`;
    return html`
      <li key=${project}>
        <a href=${homeOf(project)} onClick=${closeDialog}>
          <span><strong>${project_id}</strong> <small>${org_id}</small></span>
          ${project === current && html`<${Badge} status="active">open<//>`}
          ${!keyOf(project) && html`<${Badge}>needs its key<//>`}
        </a>
      </li>`;
  };
  return html`
    <${Dialog} title="Projects">
      <ul class="projects">${world.use().projects.map(entry)}</ul>
      <footer>
        <${Opens} dialog=${OtherKey}>Use another key<//>
        <${Opens} dialog=${NewProject} kind="primary">New project<//>
      </footer>
    <//>`;
}

export function ProjectButton() {
  const { org_id, project_id } = world.use();
  return html`
    <${Opens} dialog=${Switcher} kind="project">
      <span class="unseen">Switch project: </span>
      <span><small>${org_id}</small> <strong>${project_id}</strong></span>
      <${Icon} name="switch" />
    <//>`;
}
