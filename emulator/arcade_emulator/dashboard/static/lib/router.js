// A view's URL is /dashboard/ORG/PROJECT/SECTION/ID?QUERY. Its history entry knows its world.
import { returnTo } from "./scrolling.js";
import { store } from "./store.js";

const ROOT = "/dashboard";

function read() {
  // The parts stay percent-encoded, so each is still one part in a path of the API.
  const [org, project, section, id] = location.pathname.split("/").slice(2).filter(Boolean);
  return {
    project: project ? `${org}/${project}` : null,
    section: section ?? "events",
    id,
    url: location.pathname + location.search,
    world: history.state?.world,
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

/** By URL: how far the view was scrolled when the user left it. */
const lastPlaces = new Map();

function arrive({ returning }) {
  const { id, section, query, url } = route.get();
  if (!id) lastQueries.set(link(section), query);
  lastPlaces.set(url, scrollY);
  route.set(read());
  returnTo(returning ? lastPlaces.get(route.get().url) : undefined);
}

/** `returning` brings the user back to the place at which they left that view. */
export function go(url, { replace = false, returning = false, world = route.get().world } = {}) {
  const same = url === route.get().url && world === route.get().world;
  history[replace || same ? "replaceState" : "pushState"]({ world }, "", url);
  arrive({ returning });
}

// The browser would scroll before the view has its data, when the page is still short.
history.scrollRestoration = "manual";
addEventListener("popstate", () => arrive({ returning: true }));
addEventListener("click", (event) => {
  const anchor = event.target.closest(`a[href^="${ROOT}/"]`);
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const { dataset } = anchor;
  go(anchor.getAttribute("href"), { replace: "replace" in dataset, returning: "back" in dataset });
});
