// A tool that the app calls through Arcade, as a test handles it.
import { json } from "node:stream/consumers";
import { inspect } from "node:util";
import type { Api } from "./api.js";
import { toApiFields, toJson } from "./arguments.js";
import { type FaultOptions, FaultTarget, type Project } from "./resource.js";
import type { Schemas } from "./routes.js";
import type { Session } from "./session.js";

/** A call of a tool, and what came of it. */
export type ToolCall = Schemas["ToolCall"];

/** A call of a tool, as the function that makes its result is given it. */
export type ToolRequest = Pick<ToolCall, "id" | "tool_name" | "user_id" | "input" | "called_at">;

/** The fields of a tool's own failure. What is left out suits the `kind`. */
export type ToolErrorFields = Schemas["ToolError"];

/** What a `result` function returns to report the tool's own failure, which comes inside a 200. */
export class ToolError {
  /** `error` is a kind, a message, or the error's fields. */
  constructor(readonly error: ToolErrorFields | string) {}
}

/** What a stub answers, and who may call it. */
export interface ToolOptions {
  /** JSON, or a function of the call that returns JSON or a `ToolError`. It may be async. */
  result?: ((call: ToolRequest) => unknown) | object | string | number | boolean | null;
  /** A kind, a message, or the error's fields. */
  error?: ToolError | ToolErrorFields | string;
  /** With this, a call needs the user's active connection to that provider. */
  providerId?: string;
  /** The scopes that this connection needs. */
  scopes?: string[];
  /** Whether the real tool changes nothing, as its metadata says. */
  readOnly?: boolean;
}

/** A tool: the calls that it got, and its faults. All but `name` must be awaited. */
export class Tool extends FaultTarget {
  /** Its toolkit and its own name, as in `Slack.SendMessage`. */
  readonly name: string;

  /** @internal */
  constructor(project: Project, name: string) {
    super(project, "tool", name);
    this.name = name;
  }

  /** The retained calls, whatever came of them, oldest first. */
  get calls(): Promise<ToolCall[]> {
    return this.session.read("tool.calls", () => retainedCalls(this.api, this.name));
  }

  /** How many calls have succeeded, including those that are no longer retained. */
  get effects(): Promise<number> {
    return this.session.read(
      "tool.effects",
      async () => (await findTool(this.api, this.name)).effects,
    );
  }

  /** Calls get an HTTP status, 503 unless told, and the tool does not run. */
  fail(options: FaultOptions & { status?: number } = {}): Promise<void> {
    return this.inject("fail", "fail", options, ["status"]);
  }

  /** The tool does nothing, and reports an error inside a 200: a kind, a message, or its fields. */
  returnError(
    error: ToolError | ToolErrorFields | string,
    options: FaultOptions = {},
  ): Promise<void> {
    return this.inject("returnError", "return_error", options, [], { error: unwrap(error) });
  }

  /** The tool runs, but the connection is closed with no answer. */
  loseResponse(options: FaultOptions = {}): Promise<void> {
    return this.inject("loseResponse", "lose_response", options);
  }

  /** Deletes the stub. One of Gmail's tools then runs on the mailbox again. */
  delete(): Promise<void> {
    return this.session.run("tool.delete()", async () => {
      await this.callOwn("DELETE $CONTROL", "");
    });
  }
}

/** With nothing to declare, the tool must exist, since a misspelt one would never be called. */
export async function declareTool(project: Project, name: string, options: ToolOptions) {
  const { session, api } = project;
  const body = toApiFields(options, ["result", "error", "providerId", "scopes", "readOnly"]);
  if (!Object.keys(body).length) return new Tool(project, (await findTool(api, name)).name);
  const { result, error } = options;
  if (result instanceof ToolError) throw new TypeError("Give a ToolError as `error`");
  if (result !== undefined && error !== undefined) {
    throw new TypeError("Give `result` or `error`, not both");
  }
  body.error = unwrap(error);
  if (typeof result === "function") {
    body.result = undefined;
    body.result_url = await serveResults(session, result as (call: ToolRequest) => unknown);
  }
  const input = { path: { tool_name: name }, body };
  return new Tool(project, (await api.call("PUT $CONTROL/tools/{tool_name}", input)).name);
}

export async function retainedCalls(api: Api, tool_name: string | undefined): Promise<ToolCall[]> {
  const calls = await api.list("GET $CONTROL/tool_calls", { query: { tool_name } });
  await refuseUnknownTool(api, tool_name, calls);
  const readWhole = ({ id }: ToolCall) =>
    api.call("GET $CONTROL/tool_calls/{call_id}", { path: { call_id: id } });
  return Promise.all(calls.map((call) => (call.result_omitted ? readWhole(call) : call)));
}

/** A misspelt tool has no calls, so a test that it was never called would always pass. */
export async function refuseUnknownTool(
  api: Api,
  name: string | null | undefined,
  calls: unknown[],
) {
  if (name != null && !calls.length) await findTool(api, name);
}

function findTool(api: Api, tool_name: string) {
  return api.call("GET $CONTROL/tools/{tool_name}", { path: { tool_name } });
}

function unwrap(error: ToolOptions["error"]) {
  return error instanceof ToolError ? error.error : error;
}

function serveResults(session: Session, makeResult: (call: ToolRequest) => unknown) {
  return session.serve(async (request) => {
    try {
      const result = await makeResult((await json(request)) as ToolRequest);
      return toJson(result instanceof ToolError ? { error: result.error } : { result });
    } catch (error) {
      // The app may well swallow a tool's error, and the test must not pass for that.
      session.report(error);
      const thrown = error instanceof Error ? error.message : inspect(error);
      return toJson({ error: { message: `The \`result\` function threw: ${thrown}` } });
    }
  });
}
