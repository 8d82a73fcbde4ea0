import { decode, encode } from "./json.js";
import { queryString } from "./router.js";
import { store } from "./store.js";

/** `{project, key}` of the open project, or null. */
export const credentials = store(null);

/** `status` is 0 when no answer came. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function request(key, method, path, body, signal) {
  let response, text;
  try {
    response = await fetch(path, {
      method,
      signal,
      cache: "no-store",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: body && encode(body),
    });
    text = await response.text();
  } catch {
    throw new ApiError(0, "The emulator does not answer. Is it still running?");
  }
  const isJson = response.headers.get("content-type")?.startsWith("application/json");
  const answer = isJson && text ? decode(text) : null;
  if (response.ok) return answer;
  if (response.status === 401 && credentials.get()?.key === key) credentials.set(null);
  throw new ApiError(response.status, answer?.message ?? `The answer was ${response.status}`);
}

function client(prefix) {
  const send = (method) => async (path, body, signal) => {
    if (!credentials.get()) throw new ApiError(401, "The API key no longer works");
    const { key, project } = credentials.get();
    const scope = `orgs/${project.replace("/", "/projects/")}`;
    return request(key, method, prefix(scope) + path, body, signal);
  };
  const get = (path, query) => send("GET")(path + queryString(query));
  return {
    get,
    post: send("POST"),
    put: send("PUT"),
    patch: send("PATCH"),
    delete: send("DELETE"),
    /** The items of every page. */
    async all(path, query) {
      const items = [];
      for (;;) {
        const page = await get(path, { ...query, limit: 100, offset: items.length });
        items.push(...page.items);
        if (!page.page_count || items.length >= page.total_count) return items;
      }
    },
  };
}

/** Arcade's own routes. */
export const arcade = client((scope) => `/v1/${scope}`);
/** The emulator's routes for one project. */
export const control = client((scope) => `/_emulator/${scope}`);
/** The emulator's routes for the whole world. */
export const emulator = client(() => "/_emulator");
