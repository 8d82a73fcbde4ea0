// A key reaches one project of one world, so the tab remembers each key that it has used.
import { credentials, request } from "./api.js";
import { FieldError } from "./field-errors.js";
import { go, homeOf, route } from "./router.js";

export const MAIN_WORLD = "main";
const DEFAULT_KEY = document.querySelector("meta[name=default-key]").content;

/** Each is `{key, project, world}`. The one that was used last comes first. */
export const remembered = () => JSON.parse(sessionStorage.getItem("credentials") ?? "[]");

const keep = (all) => sessionStorage.setItem("credentials", JSON.stringify(all));
const allBut = (key) => remembered().filter((each) => each.key !== key);
export const remember = ({ key, project, world }) =>
  keep([{ key, project, world }, ...allBut(key)]);

export const worldInWords = (name) => (name === MAIN_WORLD ? "the main world" : name);

export const projectName = ({ org_id, project_id }) => `${org_id}/${project_id}`;

/** What a key opens, with all the `projects` of that world. Null for a key that opens nothing. */
async function lookUp(key) {
  // A browser refuses to put anything else in a header.
  if (!/^[ -~]+$/.test(key)) return null;
  try {
    const summary = await request(key, "GET", "/_emulator/world");
    const projects = summary.projects.map(projectName);
    return { key, project: projectName(summary), world: summary.name, projects };
  } catch (error) {
    if (error.status !== 401) throw error;
    keep(allBut(key));
    return null;
  }
}

/** With `stay`, the view in the URL is kept. */
export function enter({ key, project, world }, { stay = false } = {}) {
  remember({ key, project, world });
  credentials.set({ key, project, world });
  const { url, project: shown } = route.get();
  go(stay ? url : homeOf(project), { replace: stay || shown === null, world });
}

/** Opens what a key opens. If a project is `wanted`, the key must be that project's. */
export async function signIn(key, wanted) {
  const found = await lookUp(key);
  if (!found) throw new FieldError("key", "This emulator knows no such API key.");
  if (wanted && found.project !== wanted) {
    remember(found);
    throw new FieldError("key", `This key belongs to ${found.project}, not to ${wanted}.`);
  }
  enter(found, { stay: Boolean(wanted) });
}

async function firstThatWorks(keys) {
  for (const key of new Set(keys.filter(Boolean))) {
    const found = await lookUp(key);
    if (found) return found;
  }
  return null;
}

/**
 * Looks among the keys at hand for one that opens a project, or any project if none is `wanted`.
 * A view that was open before names its `world`, and no other world will do for it.
 * Gives `{found}`, or else `{lost, other}`: the key that has stopped working, and one that works.
 */
export async function findKey(wanted, world) {
  const all = remembered();
  const fitting = all.filter(({ project }) => !wanted || project === wanted);
  const fittingIn = (name) => fitting.find((each) => each.world === name);
  const sought = world ?? (fittingIn(all[0]?.world) ?? fitting[0])?.world;
  const own = fittingIn(sought);
  const candidates = [own, ...all.filter((each) => each.world === sought), { key: DEFAULT_KEY }];
  const other = await firstThatWorks([...candidates, ...all].map((each) => each?.key));
  // Another world may have a project of the same name, but it is not what the user had open.
  const isThere = !sought || sought === other?.world;
  if (other && (!wanted || (isThere && other.project === wanted))) return { found: other };
  return { lost: own ?? (isThere ? undefined : { world: sought }), other };
}
