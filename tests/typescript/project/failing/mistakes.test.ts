// Each test here must fail, with a message that contains the words after the colon in its name.
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "arcade-emulator/vitest";
import express from "express";
import { beforeAll, describe, expect, vi } from "vitest";
import { callTool } from "../client.js";
import { secret, shop } from "../shop.js";

const accept = () => new Response();
const broken = shop(() => {
  throw new Error("no such order");
});
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

for (const [name, receiver] of Object.entries({
  "a Fetch handler throws: no such order": broken.fetch,
  "Express catches an exception: no such order": broken.express,
  "an exception has a status, as an API client's does: forbidden": shop(() => {
    throw Object.assign(new Error("forbidden"), { status: 403 });
  }).express,
  "Hono catches an exception: has caught an exception": broken.hono,
  "a receiver rejects with nothing: The app threw undefined": () => Promise.reject(),
  "a handler returns nothing: not a Response": (() => {}) as never,
  "a handler has two parameters: { fetch: handler }": (_: unknown, __: unknown) => new Response(),
  "a listener throws after its answer: too late": async (_: IncomingMessage, response: ServerResponse) => {
    response.end();
    await sleep(100);
    throw new Error("too late");
  },
  "Express throws after its answer: too late": express().post("/", async (_, response) => {
    response.end();
    await fetch(`${process.env.ARCADE_API_ORIGIN}/v1/health`);
    throw new Error("too late");
  }),
})) {
  test(name, async ({ arcade }) => {
    await arcade.subscribe(receiver, ["order.paid"], { secret });
    await arcade.emit("order.paid");
  });
}

test("the test's own server catches an exception: has caught an exception", async ({ arcade }) => {
  const server = broken.express.listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  await arcade.subscribe(url, ["order.paid"], { secret });
  await arcade.emit("order.paid");
});

test("the app's own client causes the exception: no such order", async ({ arcade }) => {
  await arcade.subscribe(broken.fetch, ["order.paid"], { secret });
  await fetch(`${arcade.scopeUrl.replace("/v1/", "/_emulator/")}/events`, {
    method: "POST",
    headers: { authorization: `Bearer ${arcade.apiKey}` },
    body: JSON.stringify({ type: "order.paid" }),
  });
});

test("a timer throws: the clean-up broke", async ({ arcade }) => {
  setTimeout(() => {
    throw new Error("the clean-up broke");
  }, 60_000);
  await arcade.advance("1h");
});

test("a tool's function throws, and the app swallows it: no such channel", async ({ arcade }) => {
  await arcade.tool("Slack.SendMessage", { result: () => Promise.reject(new Error("no such channel")) });
  await callTool("Slack.SendMessage");
});

test("a tool's calls are not awaited: tool.calls was never awaited", async ({ arcade }) => {
  expect((await arcade.tool("Gmail.SendEmail")).calls).not.toEqual([]);
});

test("an assertion is not awaited: hook.assertDead() was never awaited", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["order.paid"]);
  hook.assertDead(await arcade.emit("order.paid"));
});

test("a fault is not awaited: hook.fail() was never awaited", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["order.paid"]);
  hook.fail();
  await arcade.emit("order.paid");
});

test("a promise is taken for its value: hook.requests was never awaited", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["order.paid"]);
  expect(hook.requests).toBeTruthy();
});

test("forEach does not wait: hook.assertDead() was still running", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["order.paid"]);
  [await arcade.emit("order.paid")].forEach(async (event) => {
    await hook.assertDead(event).catch(() => {});
  });
});

test("an expectation fails: attempt 2  503 (injected", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["order.paid"]);
  await hook.fail({ times: 2 });
  await arcade.emit("order.paid");
  await arcade.drain();
  expect(1).toBe(2);
});

test("a type is misspelt: matched no subscription", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["order.payed"]);
  await hook.assertDelivered(await arcade.emit("order.paid"));
});

test("a receiver hangs: a receiver has not answered", { timeout: 1000 }, async ({ arcade }) => {
  await arcade.subscribe(() => new Promise<Response>(() => {}), ["order.paid"]);
  await arcade.emit("order.paid");
});

test("the fake timers are removed: time cannot pass", async ({ arcade }) => {
  vi.useRealTimers();
  await arcade.advance("1h");
});

test.extend({ arcadeSettings: { retension: "1d" } })(
  "a setting is misspelt: `retension` is not one of the options",
  async ({ arcade }) => arcade.drain(),
);

describe("two tests at once", () => {
  test.concurrent("the first: cannot be concurrent", ({ arcade }) => arcade.advance("1h"));
  test.concurrent("the second: is left to its own faults", async ({ arcade }) => {
    await arcade.advance("1h");
    expect.fail("is left to its own faults");
  });
});

describe("after a hook that removes the fake timers", () => {
  beforeAll(() => {
    setInterval(() => {}, 3_600_000);
    vi.useRealTimers();
  });

  test("the app's clean-up is gone: timers were dropped", ({ arcade }) => arcade.advance("1h"));
});
