import { ArcadeError, type Hook } from "arcade-emulator";
import { test as base } from "arcade-emulator/vitest";
import { expect } from "vitest";
import { secret, shop } from "../shop.js";

const test = base.extend<{ hook: Hook }>({
  hook: async ({ arcade }, use) => {
    const hook = await arcade.subscribe(shop().fetch, ["order.paid"], { secret });
    await use(hook);
    // A fixture may use the world while it ends.
    await hook.deliveries();
  },
});

test.for([1, 2])("each test has a fresh world: %i", async (_, { arcade, hook }) => {
  await arcade.emit("order.paid");
  expect((await arcade.webhooks()).map((each) => each.id)).toEqual([hook.id]);
  expect(await arcade.events("order.paid")).toHaveLength(1);
});

test("faults apply in order", async ({ arcade, hook }) => {
  await hook.fail({ status: 418 });
  await hook.refuse();
  await hook.timeout();
  await hook.tamper({ part: "signature" });
  await hook.skew({ seconds: -301 });
  await hook.loseResponse();
  await hook.duplicate({ copies: 2, atOnce: true });
  await arcade.emit("order.paid");
  await arcade.drain();
  const { attempts } = await hook.assertDelivered();
  expect(attempts.map((each) => [each.fault, each.status_code])).toEqual([
    ["fail", 418],
    ["refuse", null],
    ["timeout", null],
    ["tamper", 400],
    ["skew", 400],
    ["lose_response", null],
    ["duplicate", 204],
    ["duplicate", 204],
  ]);
});

test("a later event overtakes a delayed one", async ({ arcade, hook }) => {
  await hook.delay({ seconds: "1m" });
  await arcade.emit("order.paid", { order_id: 1 });
  await arcade.emit("order.paid", { order_id: 2 });
  await arcade.drain();
  const sent = (await hook.requests).map((each) => JSON.parse(each.body).data.order_id);
  expect(sent).toEqual([2, 1]);
});

test("a dead delivery is retried once the faults are cleared", async ({ arcade, hook }) => {
  await hook.refuse({ duration: "1w" });
  await arcade.emit("order.paid");
  await arcade.drain();
  await hook.clearFaults();
  await hook.retry(await hook.assertDead());
  await hook.assertDelivered(null, { attempts: 9 });
});

test("a delivery that has succeeded is sent again", async ({ arcade, hook }) => {
  const event = await arcade.emit("order.paid");
  await arcade.advance("89d");
  await hook.sendAgain(event);
  await hook.sendAgain(event.id);
  const { id } = await hook.assertDelivered(event, { attempts: 3 });
  expect((await hook.requests).map((each) => each.headers["webhook-id"])).toEqual([id, id, id]);
});

test("what a disabled subscription missed is replayed", async ({ arcade, hook }) => {
  const since = new Date();
  await hook.disable();
  expect(await hook.enabled).toBe(false);
  const event = await arcade.emit("order.paid");
  await hook.enable();
  expect(await hook.replay(since)).toBe(1);
  await hook.delete();
  await hook.assertDelivered(event);
});

test("the old secret signs until the grace period ends", async ({ arcade, hook }) => {
  const rotated = await hook.rotateSecret();
  expect(await (await arcade.webhook(hook.id)).secret).toBe(rotated);
  await hook.assertDelivered(await arcade.emit("order.paid"));
  await arcade.advance("1d 1s");
  await hook.assertPending(await arcade.emit("order.paid"));
  await hook.rotateSecret(secret);
  await hook.assertDelivered(await arcade.emit("order.paid"));
});

test("an assertion fails for each difference", async ({ arcade, hook }) => {
  await expect(hook.assertDelivered()).rejects.toThrow("no delivery at all");
  const other = await arcade.emit("order.refunded");
  const data = { order_id: 1, items: [{ sku: "a", count: 2 }], buyer: { name: "Ann" } };
  const event = await arcade.emit("order.paid", data);
  const found = await hook.assertDelivered(event, { data: { items: [{ sku: "a" }] } });
  expect(found.data).toEqual(data);
  await expect(hook.assertDead()).rejects.toThrow("status: expected 'dead', got 'succeeded'");
  await expect(hook.assertPending()).rejects.toThrow("status: expected 'pending'");
  await expect(hook.assertDelivered(other)).rejects.toThrow(`event: expected '${other.id}'`);
  await expect(hook.assertDelivered("")).rejects.toThrow("type: expected ''");
  await expect(hook.assertDelivered(event, { attempts: 0 })).rejects.toThrow("expected 0, got 1");
  for (const wrong of [
    { order_id: true },
    { order_id: "1" },
    { order_id: undefined },
    { absent: undefined },
    { items: [] },
    { buyer: new Map([["name", "Bob"]]) },
    { buyer: new Date() },
    { buyer: { name: "Bob" } },
  ]) {
    await expect(hook.assertDelivered(event, { data: wrong })).rejects.toThrow("  data.");
  }
});

test("a slip is refused, both by the types and when it runs", async ({ arcade, hook }) => {
  const event = await arcade.emit("order.paid", { order_id: 7 });
  const slips: [() => Promise<unknown>, string][] = [
    // @ts-expect-error
    [() => hook.assertDelivered(undefined), "Expected an event"],
    // @ts-expect-error
    [() => hook.assertDelivered({ attempts: 2 }), "Expected an event"],
    // @ts-expect-error
    [() => hook.assertDelivered(Promise.resolve(event)), "Expected an event"],
    // @ts-expect-error
    [() => hook.assertDelivered(event, { order_id: 8 }), "`order_id` is not one of the options"],
    // @ts-expect-error
    [() => hook.assertDelivered(event, 2), "Expected options"],
    // @ts-expect-error
    [() => hook.assertDelivered(event, {}, { attempts: 2 }), "in one object"],
    [() => hook.assertDelivered(event, { attempts: undefined }), "checks nothing"],
    // @ts-expect-error
    [() => hook.fail(8), "Expected options"],
    // @ts-expect-error
    [() => hook.refuse({ time: 8 }), "`time` is not one of the options"],
    [() => hook.fail({ times: Number.NaN }), "plain JSON"],
    [() => arcade.emit("order.paid", { total: 1n }), "`total` must be plain JSON"],
    [() => arcade.advance("5 minutes"), "Expected seconds or text"],
    // @ts-expect-error
    [() => arcade.subscribe(undefined, ["order.paid"]), "A receiver is a Fetch handler"],
    // @ts-expect-error
    [() => arcade.api("POST $SCOPE/schedule"), "404"],
    // @ts-expect-error
    [() => arcade.api("POST $SCOPE/schedules", { body: { name: "a" } }), "400"],
    // @ts-expect-error
    [() => arcade.api("POST $SCOPE/schedules"), "400"],
    // @ts-expect-error
    [() => arcade.api("GET $SCOPE/events/{event_id}"), "needs `path: { event_id }`"],
    // @ts-expect-error
    [() => arcade.api("GET $SCOPE/events", { qurey: { type: "a" } }), "`qurey` is not one"],
    // @ts-expect-error
    [() => arcade.list("GET $SCOPE/events", { query: { kind: "a" } }), "400"],
  ];
  for (const [slip, message] of slips) await expect(slip()).rejects.toThrow(message);
  await expect(hook.fail({ status: 200 })).rejects.toBeInstanceOf(ArcadeError);
});

test("the typed client reaches schedules, and lists every page", async ({ arcade, hook }) => {
  const schedule = await arcade.api("POST $SCOPE/schedules", {
    body: { name: "tick", event_type: "tick", interval_seconds: 60 },
  });
  await arcade.advance("250m");
  const events = await arcade.list("GET $SCOPE/events", { query: { source_id: schedule.id } });
  const times = events.map((each) => each.timestamp);
  expect(new Set(times).size).toBe(250);
  expect(times).toEqual([...times].sort());
  expect([await hook.url, await hook.eventTypes]).toEqual(["http://receiver-1.test/", ["order.paid"]]);
});

test("the typed client sends a file as it is", async ({ arcade }) => {
  const { id } = await arcade.api("POST $CONTROL/connections", {
    body: { user_id: "ann@example.com", provider_id: "google" },
  });
  const mail = await arcade.api("POST $CONTROL/connections/{connection_id}/gmail/eml", {
    path: { connection_id: id },
    body: Buffer.from("From: bob@example.com\r\nSubject: Hello\r\n\r\nHi"),
  });
  expect(mail.id).toMatch(/^\w+$/);
});

test.extend({ arcadeSettings: { startTime: "2026-03-29T00:00:00Z", retention: "7d" } })(
  "settings reach the world",
  async ({ arcade }) => {
    expect(new Date().toISOString()).toBe("2026-03-29T00:00:00.000Z");
    await arcade.emit("order.paid");
    await arcade.advance("7d1s");
    expect(await arcade.events()).toEqual([]);
  },
);
