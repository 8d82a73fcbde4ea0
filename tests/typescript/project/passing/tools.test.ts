import { ToolError } from "arcade-emulator";
import { test } from "arcade-emulator/vitest";
import { expect } from "vitest";
import { callTool } from "../client.js";

const POST = "Slack.SendMessage";

async function output(name: string, input = {}) {
  const answer = (await (await callTool(name, input)).json()) as { output: unknown };
  return answer.output;
}

test("a stub has a result or an error", async ({ arcade }) => {
  await arcade.tool(POST, { result: false });
  expect(await output(POST)).toEqual({ value: false });
  const tool = await arcade.tool("Slack_SendMessage", { error: "UPSTREAM_RUNTIME_RATE_LIMIT" });
  expect(await output(POST)).toMatchObject({ error: { status_code: 429 } });
  expect([tool.name, await tool.effects]).toEqual([POST, 1]);
  await tool.delete();
  expect((await callTool(POST)).status).toBe(404);
});

test("a stub may say that it only reads", async ({ arcade }) => {
  await arcade.tool("Web.Scrape", { result: "", readOnly: true });
  const headers = { authorization: arcade.apiKey };
  const control = `${arcade.origin}/_emulator/orgs/${arcade.orgId}/projects/${arcade.projectId}`;
  const answer = await fetch(`${control}/tools/Web.Scrape`, { headers });
  expect(await answer.json()).toMatchObject({ read_only: true });
});

test("a function makes each result", async ({ arcade }) => {
  await arcade.tool(POST, {
    result: async ({ input, user_id }) =>
      input.text ? { echo: input.text, user_id } : new ToolError("There is no text"),
  });
  expect(await output(POST, { text: "Hi" })).toEqual({ value: { echo: "Hi", user_id: "ann" } });
  expect(await output(POST)).toMatchObject({ error: { message: "There is no text" } });
});

test("a tool's faults apply in order", async ({ arcade }) => {
  const tool = await arcade.tool(POST, { result: "x".repeat(70_000) });
  await tool.fail({ status: 502 });
  await tool.returnError({ kind: "TOOL_RUNTIME_RETRY" });
  await tool.loseResponse({ times: 2 });
  for (let count = 0; count < 3; count++) await callTool(POST).catch(() => {});
  await tool.clearFaults();
  await callTool(POST);
  const calls = await tool.calls;
  expect(calls.map((each) => [each.outcome, each.status_code])).toEqual([
    ["rejected", 502],
    ["failed", 200],
    ["succeeded", null],
    ["succeeded", 200],
  ]);
  expect(calls[3].result).toHaveLength(70_000);
  expect([await tool.effects, await arcade.toolCalls()]).toEqual([2, calls]);
});

test("a misspelt tool is an error, and not a tool that was never called", async ({ arcade }) => {
  await arcade.tool(POST, { result: "sent" });
  const query = { tool_name: "Slack.SendMesage" };
  for (const ask of [
    () => arcade.toolCalls(query.tool_name),
    () => arcade.tool(query.tool_name),
    () => arcade.list("GET $CONTROL/tool_calls", { query }),
    () => arcade.api("GET $CONTROL/tool_calls", { query }),
  ]) {
    await expect(ask()).rejects.toThrow(`did you mean \`${POST}\`?`);
  }
  expect(await arcade.toolCalls(POST)).toEqual([]);
  expect(await (await arcade.tool("Gmail.SendEmail")).calls).toEqual([]);
  await callTool(query.tool_name);
  expect(await arcade.toolCalls(query.tool_name)).toMatchObject([{ outcome: "rejected" }]);
});
