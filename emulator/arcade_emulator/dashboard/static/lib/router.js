// A view's URL is /dashboard/ORG/PROJECT/SECTION/ID?QUERY.
import { store } from "./store.js";

const ROOT = "/dashboard";

function read() {
  // The parts stay percent-encoded, so each is still one part in a path of the API.
  const [org, project, section, id] = location.pathname.split("/").slice(2).filter(Boolean);
  return {
    project: project ? `${org}/${project}` : null,
    section: section ?? "events",
    id,
    query: Object.fromEntries(new URLSearchParams(location.search)),
  };
}

export const route = store(read());

/** `?a=1`, without the fields that are empty. */
export function queryString(fields = {}) {
  const given = Object.entries(fields).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const homeOf = (project) => `${ROOT}/${project}/events`;
export const link = (path, query) => `${ROOT}/${route.get().project}/${path}${queryString(query)}`;

/** This view, with some of its query changed. */
export const here = (change) =>
  location.pathname + queryString({ ...route.get().query, ...change });

/** By list: the query that it had when it was shown last. */
const lastQueries = new Map();

/** A section's list, with the filters and the page at which the user left it. */
export const backTo = (section) => link(section, lastQueries.get(link(section)));

function arrive() {
  const { id, section, query } = route.get();
  if (!id) lastQueries.set(link(section), query);
  route.set(read());
}

export function go(url, { replace = false } = {}) {
  const same = url === location.pathname + location.search;
  history[replace || same ? "replaceState" : "pushState"](null, "", url);
  arrive();
}

addEventListener("popstate", arrive);
addEventListener("click", (event) => {
  const anchor = event.target.closest(`a[href^="${ROOT}/"]`);
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(anchor.getAttribute("href"), { replace: "replace" in anchor.dataset });
});
