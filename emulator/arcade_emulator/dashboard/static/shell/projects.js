// Moving between projects and worlds.
import { credentials, emulator } from "../lib/api.js";
import { enter, MAIN_WORLD, projectName, remembered, signIn, worldInWords } from "../lib/keys.js";
import { useLive, world } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { homeOf } from "../lib/router.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog } from "../ui/form.js";
import { Icon } from "../ui/icons.js";
import { closeDialog, Dialog, openDialog } from "../ui/overlays.js";
import { SecretDialog } from "../ui/secret.js";
import { Badge } from "../ui/values.js";

export const Brand = () =>
  html`<div class="brand"><img src="/dashboard/@static/icon.svg" alt="" />arcade-emulator</div>`;

export const KeyField = () => html`
  <${Field} label="API key" name="key" type="password"
    hint="It stays in this tab, and is forgotten when the tab closes." />`;

const OtherKey = () => html`
  <${FormDialog} title="Use another key" action="Open" submit=${({ key }) => signIn(key.trim())}>
    <p>A key opens its own project, in its own world.</p>
    <${KeyField} />
  <//>`;

const KeyDialog = ({ project, secret, done }) => html`
  <${SecretDialog} title="The API key of ${project}" what="key" secret=${secret} done=${done}>
    Your app needs it to reach this project. The first project's switcher shows it again.
  <//>`;

function NewProject() {
  async function submit({ org_id, project_id }) {
    const body = { org_id: org_id.trim(), project_id: project_id.trim() };
    const { api_key } = await emulator.post("/projects", body);
    const open = () => signIn(api_key);
    openDialog(html`<${KeyDialog} project=${projectName(body)} secret=${api_key} done=${open} />`);
  }
  return html`
    <${FormDialog} title="New project" action="Create" submit=${submit}>
      <p>It has its own key and data, and shares this clock.</p>
      <${Field} label="Organization id" name="org_id" value=${world.get().org_id} />
      <${Field} label="Project id" name="project_id" placeholder="proj_staging" />
    <//>`;
}

/** Without a key, the link leads to the page that asks for one. */
function Entry({ project, world, apiKey, shownKey }) {
  const current = credentials.get();
  const isOpen = project === current.project && world === current.world;
  const [org, name] = project.split("/");
  function open(event) {
    closeDialog();
    if (!apiKey || isOpen) return;
    event.preventDefault();
    event.stopPropagation();
    enter({ key: apiKey, project, world });
  }
  return html`
    <li>
      <a href=${homeOf(project)} onClick=${open}>
        <span><strong>${name}</strong> <small>${org}</small></span>
        ${isOpen && html`<${Badge} status="active">open<//>`}
        ${world !== current.world && html`<${Badge}>${world}<//>`}
        ${!apiKey && html`<${Badge}>needs its key<//>`}
      </a>
      ${
        shownKey &&
        html`<${Opens} dialog=${KeyDialog} project=${project} secret=${shownKey}>Show its key<//>`
      }
    </li>`;
}

function Switcher() {
  const { name, projects } = world.use();
  const { data: made, error } = useLive(() => emulator.all("/project_keys"));
  if (!made && !error) return null;
  const here = remembered().filter((each) => each.world === name);
  const elsewhere = remembered().filter((each) => each.world !== name);
  const ofThisWorld = (project) => {
    const shownKey = made?.find((each) => projectName(each) === project)?.api_key;
    const apiKey = shownKey ?? here.find((each) => each.project === project)?.key;
    return html`<${Entry} key=${project} project=${project} world=${name} apiKey=${apiKey}
      shownKey=${shownKey} />`;
  };
  const ofAnother = ({ key, ...place }) => html`<${Entry} key=${key} apiKey=${key} ...${place} />`;
  return html`
    <${Dialog} title="Projects in ${worldInWords(name)}">
      <ul class="projects">${projects.map(projectName).map(ofThisWorld)}</ul>
      ${
        elsewhere.length > 0 &&
        html`<h3>In other worlds</h3><ul class="projects">${elsewhere.map(ofAnother)}</ul>`
      }
      <footer>
        <${Opens} dialog=${OtherKey}>Use another key<//>
        <${Opens} dialog=${NewProject} kind="primary">New project<//>
      </footer>
    <//>`;
}

export function ProjectButton() {
  const { org_id, project_id, name } = world.use();
  return html`
    <${Opens} dialog=${Switcher} kind="project">
      <span class="unseen">Switch project: </span>
      <span>
        <small>${name !== MAIN_WORLD && `${name} · `}${org_id}</small>
        ${" "}<strong>${project_id}</strong>
      </span>
      <${Icon} name="switch" />
    <//>`;
}
