import { decode, encode } from "./json.js";
import { queryString } from "./router.js";
import { store } from "./store.js";

/** `{key, project, world}` of the open project, or null. */
export const credentials = store(null);

/** `status` is 0 when no answer came. `code` is the API's name for the error. */
export class ApiError extends Error {
  constructor(status, message, code) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export const noAnswer = () => new ApiError(0, "The emulator does not answer. Is it still running?");

/** Whether an error says only that the emulator is down, or on its way down. */
export const isOutage = (error) => error?.status === 0 || error?.status === 503;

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
    throw noAnswer();
  }
  const isJson = response.headers.get("content-type")?.startsWith("application/json");
  const answer = isJson && text ? decode(text) : null;
  if (response.ok) return answer;
  if (response.status === 401 && credentials.get()?.key === key) credentials.set(null);
  const message = answer?.message ?? `The answer was ${response.status}`;
  throw new ApiError(response.status, message, answer?.name);
}

function client(prefix, currentCredentials = credentials.get) {
  const send = (method) => async (path, body, signal) => {
    if (!currentCredentials()) throw new ApiError(401, "The API key no longer works");
    const { key, project } = currentCredentials();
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
    /** The same routes with fixed credentials, for work that may outlast a switch of keys. */
    as: (fixed) => client(prefix, () => fixed),
  };
}

/** Arcade's own routes. */
export const arcade = client((scope) => `/v1/${scope}`);
/** The emulator's routes for one project. */
export const control = client((scope) => `/_emulator/${scope}`);
/** The emulator's routes for the whole world. */
export const emulator = client(() => "/_emulator");
