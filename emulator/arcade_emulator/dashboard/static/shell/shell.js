// What surrounds every page: navigation, the project and the clock.
import { isOutage, noAnswer } from "../lib/api.js";
import { online } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { route } from "../lib/router.js";
import { useWorld } from "../lib/watch-world.js";
import { Clock } from "./clock.js";
import { Brand, ProjectButton } from "./projects.js";
import { Navigation, Page } from "./sections.js";

export function Shell() {
  const { section, id } = route.use();
  const { data, error } = useWorld();
  const cause = !online.use() || isOutage(error) ? noAnswer() : error;
  const problem = cause && html`<p class="notice bad" role="alert">${cause.message}</p>`;
  if (!data) return problem;
  return html`
    <div class="shell">
      <button class="skip" onClick=${() => document.querySelector("h1")?.focus()}>
        Skip to the page
      </button>
      <aside>
        <${Brand} />
        <${ProjectButton} />
        <${Navigation} section=${section} />
      </aside>
      <${Clock} />
      <main>${problem}<${Page} key="${section}/${id}" section=${section} id=${id} /></main>
    </div>`;
}
