// One long advance gives what many short ones give.
import { readFile } from "node:fs/promises";
import type { Arcade } from "arcade-emulator";
import { test } from "arcade-emulator/vitest";
import { afterEach, expect, vi } from "vitest";
import { callTool } from "../client.js";

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const POST = "Slack.SendMessage";
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

const intervals: NodeJS.Timeout[] = [];
const every = (ms: number, tick: () => unknown) => intervals.push(setInterval(tick, ms));
const stopIntervals = () => intervals.splice(0).forEach(clearInterval);
afterEach(stopIntervals);

/** Answers at once, and then tries to post a message a few times. */
function notifier(tries: number, pauseMs: number) {
  async function notify() {
    for (let left = tries; !(await callTool(POST)).ok && --left; ) await sleep(pauseMs);
  }
  return () => {
    void notify();
    return new Response();
  };
}

test.for([
  { outage: "1h", messages: 0 },
  { outage: "90s", messages: 1 },
])("three tries a minute apart, in an outage of $outage", async (each, { arcade }) => {
  const slack = await arcade.tool(POST, { result: "sent" });
  await slack.fail({ duration: each.outage });
  await arcade.subscribe(notifier(3, MINUTE), ["order.paid"]);
  const start = Date.now();
  await arcade.emit("order.paid");
  await arcade.advance("2h");
  expect(await slack.effects).toBe(each.messages);
  const times = (await slack.calls).map((call) => Date.parse(call.called_at) - start);
  expect(times).toEqual([0, MINUTE, 2 * MINUTE]);
});

test("a timer's call comes before the token expires", async ({ arcade }) => {
  await arcade.connect("ann", "slack", { tokenLifetime: "1h" });
  await arcade.tool(POST, { result: () => "sent", providerId: "slack" });
  const statuses: number[] = [];
  for (const minutes of [10, 70]) {
    setTimeout(async () => statuses.push((await callTool(POST)).status), minutes * MINUTE);
  }
  await arcade.advance("2h");
  expect(statuses).toEqual([200, 403]);
});

test("a timer that follows work on a file fires on time", async ({ arcade }) => {
  const start = Date.now();
  let firedAfter = 0;
  setTimeout(async () => {
    for (let count = 0; count < 20; count++) await readFile("package.json");
    await sleep(MINUTE);
    firedAfter = Date.now() - start;
  }, MINUTE);
  await arcade.api("POST /_emulator/clock/advance", { body: { seconds: 3600 } });
  expect(firedAfter).toBe(2 * MINUTE);
});

test("a timer may emit", async ({ arcade }) => {
  const hook = await arcade.subscribe(() => new Response(), ["report.due"]);
  const start = Date.now();
  every(HOUR, async () => await arcade.emit("report.due"));
  await arcade.advance("3h");
  const times = (await hook.deliveries()).map((each) => Date.parse(each.attempts[0].attempted_at));
  expect(times).toEqual([1, 2, 3].map((hours) => start + hours * HOUR));
});

test("a short interval ticks less often after 100 ticks, and a longer one does not", async ({ arcade }) => {
  const start = Date.now();
  const [polls, sweeps]: number[][] = [[], []];
  every(10 * SECOND, () => polls.push(Date.now() - start));
  every(14 * MINUTE, () => sweeps.push(Date.now() - start));
  await arcade.advance("14h");
  const multiples = (count: number, ms: number) => Array.from({ length: count }, (_, n) => (n + 1) * ms);
  expect(polls.slice(0, 100)).toEqual(multiples(100, 10 * SECOND));
  expect(polls.length).toBeLessThan(300);
  expect(polls.at(-1)).toBe(14 * HOUR);
  expect(sweeps).toEqual(multiples(60, 14 * MINUTE));
});

test("a poll that ticks less often still finds a delivery's work soon", async ({ arcade }) => {
  let dueAt = Infinity;
  let lateness: number | undefined;
  void (async () => {
    while (Date.now() < dueAt) await sleep(SECOND + Math.random() * 20);
    lateness = Date.now() - dueAt;
  })();
  const receiver = () => {
    dueAt = Date.now() + 10 * MINUTE;
    return new Response();
  };
  await arcade.subscribe(receiver, ["report.due"]);
  await arcade.schedule("report.due", { runAt: new Date(Date.now() + 30 * HOUR) });
  await arcade.advance("2d");
  expect(lateness).toBeLessThanOrEqual(2.5 * MINUTE);
});

test("a poll that ticks less often still sees each whole hour of a week", async ({ arcade }) => {
  const nights = new Set<number>();
  every(SECOND, () => Date.now() % (24 * HOUR) === 3 * HOUR && nights.add(Date.now()));
  await arcade.advance((24 * HOUR - (Date.now() % (24 * HOUR)) + 12 * HOUR) / SECOND);
  nights.clear();
  await arcade.advance("7d");
  expect(nights.size).toBe(7);
});

test("two advances at once take turns", async ({ arcade }) => {
  let ticks = 0;
  every(MINUTE, () => ticks++);
  await Promise.all([arcade.advance("10m"), arcade.advance("10m")]);
  expect(ticks).toBe(20);
});

test("real time brings no timer closer", async ({ arcade }) => {
  const fired = vi.fn();
  setTimeout(fired, MINUTE);
  await sleep(50);
  await arcade.advance(59.999);
  await sleep(20);
  expect(fired).not.toHaveBeenCalled();
  await arcade.advance(0.001);
  expect(fired).toHaveBeenCalledOnce();
});

/** Returns a function that gives a whole number from `least` to `most`. */
function seeded(seed: number) {
  let state = seed * 7919;
  return (least: number, most: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return least + (state % (most - least + 1));
  };
}

/** Whole minutes make many things fall on one instant. */
async function playRandomApp(arcade: Arcade, seed: number, advances: number[]) {
  const between = seeded(seed);
  const start = Date.now();
  const minute = (time: string) => (Date.parse(time) - start) / MINUTE;
  await arcade.connect("ann", "slack", { tokenLifetime: between(40, 120) * 60 });
  const slack = await arcade.tool(POST, { result: "sent", providerId: "slack" });
  await slack.fail({ duration: between(1, 40) * 60 });
  const app = notifier(between(2, 4), between(1, 9) * MINUTE);
  const hook = await arcade.subscribe(app, ["order.paid", "report.due"]);
  await hook.fail({ times: between(1, 3) });
  await hook.loseResponse({ times: between(1, 3) });
  await arcade.schedule("report.due", { intervalSeconds: between(10, 30) * 60 });
  every(between(5, 30) * MINUTE, () => callTool(POST, { from: "a timer" }));
  every(between(15, 50) * MINUTE, async () => await arcade.emit("order.paid"));
  await arcade.emit("order.paid");
  for (const seconds of advances) await arcade.advance(seconds);
  stopIntervals();
  const calls = (await slack.calls).map((each) => [minute(each.called_at), each.status_code, each.input.from]);
  const attempts = (await hook.deliveries()).flatMap(({ attempts }) =>
    attempts.map((each) => [minute(each.attempted_at), each.status_code]),
  );
  // The app's last tries must not reach the next test.
  await hook.delete();
  await arcade.advance("1h");
  return { calls: calls.sort(), attempts: attempts.sort() };
}

for (const seed of [1, 2, 3, 4, 5]) {
  let inOneAdvance: Awaited<ReturnType<typeof playRandomApp>>;

  test(`a random app in one advance: ${seed}`, async ({ arcade }) => {
    inOneAdvance = await playRandomApp(arcade, seed, [7200]);
    expect(new Set(inOneAdvance.calls.map(([minute]) => minute)).size).toBeGreaterThan(8);
  });

  test(`the same app in many advances: ${seed}`, async ({ arcade }) => {
    const between = seeded(seed + 100);
    const cuts = Array.from({ length: 40 }, () => between(0, 240) * 30);
    const ends = [...cuts, 7200].sort((a, b) => a - b);
    const advances = ends.map((end, index) => end - (ends[index - 1] ?? 0));
    expect(await playRandomApp(arcade, seed, advances)).toEqual(inOneAdvance);
  });
}
