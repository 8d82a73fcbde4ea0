import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "arcade-emulator/vitest";
import { afterEach, describe, expect, vi } from "vitest";
import { secret, shop } from "../shop.js";

const HOUR = 3_600_000;
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

let hours = 0;
setInterval(() => hours++, HOUR);

test("a receiver lives at the attempt's time", async ({ arcade }) => {
  const start = Date.now();
  await arcade.subscribe(
    async (request) => {
      await sleep(10);
      expect(Date.now()).toBe(Number(request.headers.get("webhook-timestamp")) * 1000);
      return new Response(null, { status: 503 });
    },
    ["order.paid"],
  );
  await arcade.emit("order.paid");
  await arcade.drain();
  expect(Date.now() - start).toBe((27 * 3600 + 35 * 60 + 5) * 1000);
  expect(arcade.now).toEqual(new Date());
});

test("a timer from the import feels a long advance", async ({ arcade }) => {
  const before = hours;
  await arcade.advance("89d");
  expect(hours - before).toBe(89 * 24);
});

test("a timer fires when its time has passed, and no sooner", async ({ arcade }) => {
  const fired = vi.fn();
  setTimeout(fired, HOUR);
  await arcade.advance("59m");
  expect(fired).not.toHaveBeenCalled();
  await arcade.advance("1m");
  expect(fired).toHaveBeenCalledOnce();
});

test("a timer's request is answered before time goes on", async ({ arcade }) => {
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const answeredAfter: number[] = [];
  const start = Date.now();
  const interval = setInterval(() => {
    void fetch(url).then(() => answeredAfter.push(Math.round((Date.now() - start) / HOUR)));
  }, HOUR);
  await arcade.advance("3h");
  clearInterval(interval);
  server.close();
  expect(answeredAfter).toEqual([1, 2, 3]);
});

test("copies at once overlap, also after a jump", async ({ arcade }) => {
  let [inside, most] = [0, 0];
  const app = shop(async () => {
    most = Math.max(most, ++inside);
    while (most < 3) await sleep(1);
    inside--;
  });
  const hook = await arcade.subscribe(app.fetch, ["order.paid"], { secret });
  await hook.refuse();
  await hook.duplicate({ copies: 3, atOnce: true });
  await arcade.emit("order.paid");
  await arcade.drain();
  expect(most).toBe(3);
});

let lastDate = 0;
test.for([1, 2])("the date does not go back between tests: %i", async (_, { arcade }) => {
  expect(Date.now()).toBeGreaterThanOrEqual(lastDate);
  await arcade.advance("1d");
  lastDate = Date.now();
});

test.extend({ arcadeSettings: { startTime: new Date(0) } })("a start time", ({ arcade }) => {
  expect([Date.now(), arcade.now.getTime()]).toEqual([0, 0]);
});

test("in a test without the fixture, time runs on from before that start time", async () => {
  const start = Date.now();
  await sleep(20);
  expect(Date.now() - start).toBeGreaterThanOrEqual(20);
  expect(start).toBeGreaterThanOrEqual(lastDate);
});

describe("beside a hook that removes the fake timers when the app has none", () => {
  afterEach(() => void vi.clearAllTimers().useRealTimers());

  test.for([1, 2])("time still passes: %i", async (_, { arcade }) => {
    const start = Date.now();
    await arcade.advance(3600);
    expect(Date.now() - start).toBe(HOUR);
  });
});
