// A key reaches only its own project, so the tab remembers one for each.
import { credentials, request } from "./api.js";
import { go, homeOf, route } from "./router.js";

const DEFAULT_KEY = document.querySelector("meta[name=default-key]").content;

/** By project, with the last one used at the end. */
const remembered = () => JSON.parse(sessionStorage.getItem("keys") ?? "{}");

export const keyOf = (project) => remembered()[project];

/** Passing no key forgets the project's. */
export function remember(project, key) {
  const keys = remembered();
  delete keys[project];
  sessionStorage.setItem("keys", JSON.stringify({ ...keys, [project]: key }));
}

/** The project that a key opens, or null. */
async function projectOf(key) {
  // A browser refuses to put anything else in a header.
  if (!/^[ -~]+$/.test(key)) return null;
  try {
    const world = await request(key, "GET", "/_emulator/world");
    return `${world.org_id}/${world.project_id}`;
  } catch (error) {
    if (error.status === 401) return null;
    throw error;
  }
}

function enter(project, key) {
  remember(project, key);
  const from = route.get().project;
  // Another world may have the same project, but none of its ids.
  const otherWorld = credentials.get()?.project === project;
  credentials.set({ project, key });
  if (from !== project || otherWorld) go(homeOf(project), { replace: from === null });
}

export async function signIn(key) {
  const project = await projectOf(key);
  if (!project) throw new Error("This emulator knows no such API key.");
  enter(project, key);
}

/** Opens a project, or any if none is named, with a key at hand. False if none fits. */
export async function resume(wanted) {
  const known = wanted ?? Object.keys(remembered()).at(-1);
  for (const key of new Set([keyOf(known), DEFAULT_KEY].filter(Boolean))) {
    const project = await projectOf(key);
    // The user went elsewhere meanwhile, and that view looks for its own key.
    if (route.get().project !== wanted) return true;
    if (project && (!wanted || project === wanted)) {
      enter(project, key);
      return true;
    }
    if (key === keyOf(known)) remember(known, undefined);
  }
  return false;
}
