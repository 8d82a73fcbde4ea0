import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "arcade-emulator/vitest";
import express from "express";
import { expect } from "vitest";
import { KINDS, secret, shop } from "../shop.js";

const atImport = { ...process.env };

test.for(KINDS)("orders survive an outage: %s", async (kind, { arcade }) => {
  const paid: number[] = [];
  const hook = await arcade.subscribe(shop((id) => paid.push(id))[kind], ["order.paid"], { secret });
  await hook.fail({ times: 8, status: 503 });
  const event = await arcade.emit("order.paid", { order_id: 7 });
  await arcade.drain();
  await hook.assertDead(event, { attempts: 8 });
  expect(paid).toEqual([]);
  expect(await hook.recover(event.timestamp)).toBe(1);
  expect(paid).toEqual([7]);
});

test.for(KINDS)("an expected exception is a 500 and is retried: %s", async (kind, { arcade }) => {
  let calls = 0;
  const apps = shop(() => {
    if (++calls === 1) throw new Error("the database is down");
  });
  apps.hono.onError((_, context) => context.text("Internal Server Error", 500));
  const hook = await arcade.subscribe(apps[kind], ["order.paid"], { secret, raiseErrors: false });
  await arcade.emit("order.paid");
  await arcade.drain();
  const { attempts } = await hook.assertDelivered();
  expect(attempts.map((each) => each.status_code)).toEqual([500, 204]);
});

test("the call throws the receiver's own error", async ({ arcade }) => {
  const error = new RangeError("no such order");
  await arcade.subscribe(() => Promise.reject(error), ["order.paid"]);
  await expect(arcade.emit("order.paid")).rejects.toBe(error);
});

test("what Express refuses is an answer, not an exception", async ({ arcade }) => {
  const app = express().post("/events", express.json({ limit: 1 }));
  const tooLarge = await arcade.subscribe(app, ["order.paid"], { path: "/events" });
  const notFound = await arcade.subscribe(app, ["order.paid"]);
  await arcade.emit("order.paid");
  expect((await tooLarge.assertPending()).attempts[0].status_code).toBe(413);
  expect((await notFound.assertPending()).attempts[0].status_code).toBe(404);
});

test("a plain listener sees the path and none of the emulator's headers", async ({ arcade }) => {
  const seen: IncomingMessage[] = [];
  const listener = (request: IncomingMessage, response: ServerResponse) => {
    seen.push(request);
    response.end();
  };
  await arcade.subscribe(listener, ["order.paid"], { path: "/events?a=b" });
  await arcade.emit("order.paid");
  expect(seen.map((each) => each.url)).toEqual(["/events?a=b"]);
  expect(Object.keys(seen[0].headers).join()).not.toContain("emulator");
});

test("the test's own server verifies a retry that is a day late", async ({ arcade }) => {
  const server = shop().express.listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const hook = await arcade.subscribe(url, ["order.paid"], { secret });
  await hook.refuse({ times: 7 });
  const first = await arcade.emit("order.paid");
  await arcade.drain();
  await hook.assertDelivered(first, { attempts: 8 });
  server.close();
  await hook.assertPending(await arcade.emit("order.paid"));
});

test("a server in another process verifies a retry that is a day late", async ({ arcade }) => {
  const hook = await arcade.subscribe(process.env.OUTSIDE_URL!, ["order.paid"], { secret });
  await hook.refuse({ times: 7 });
  await arcade.emit("order.paid");
  await arcade.drain();
  await hook.assertDelivered("order.paid", { attempts: 8 });
});

test("an app subscribes by itself, with the variables from its import", async ({ arcade }) => {
  await arcade.mount((request) => new Response(request.url), "https://shop.test");
  const project = `orgs/${atImport.ARCADE_ORG_ID}/projects/${atImport.ARCADE_PROJECT_ID}`;
  expect(`${atImport.ARCADE_API_ORIGIN}/v1/${project}`).toBe(arcade.scopeUrl);
  await fetch(`${atImport.ARCADE_BASE_URL}/v1/${project}/webhooks`, {
    method: "POST",
    headers: { authorization: `Bearer ${atImport.ARCADE_API_KEY}` },
    body: JSON.stringify({ url: "https://shop.test/events", event_types: ["order.paid"] }),
  });
  const [hook] = await arcade.webhooks();
  const { attempts } = await hook.assertDelivered(await arcade.emit("order.paid"));
  expect(attempts[0].response_body).toBe("https://shop.test/events");
});

test("a receiver may emit, and may not move the clock", async ({ arcade }) => {
  const shipping = await arcade.subscribe(() => new Response(), ["order.shipped"]);
  const app = shop(async () => {
    await arcade.emit("order.shipped");
    await expect(arcade.drain()).rejects.toMatchObject({ status: 409 });
  });
  await arcade.subscribe(app.fetch, ["order.paid"], { secret });
  await arcade.emit("order.paid");
  await shipping.assertDelivered("order.shipped");
});
