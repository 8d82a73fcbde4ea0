// Tests of a runner whose own timers are real. Those whose names start with "wrong" must fail.
const assert = require("node:assert");
const { pbkdf2 } = require("node:crypto");
const { promisify } = require("node:util");
const { emulate } = require("arcade-emulator");

const { test } = globalThis.test ? globalThis : require("node:test");
const HOUR = 3_600_000;
const sleep = promisify(setTimeout);

// As an app's clean-up would, this starts when the file is loaded.
const sweptHourly = new Set();
setInterval(() => sweptHourly.clear(), HOUR).unref();

function byAge(now, keptMs) {
  const seenAt = new Map();
  return (id) => !(now() - seenAt.get(id) < keptMs) && seenAt.set(id, now());
}

const inboxes = {
  "wrong: ids are forgotten by the date": byAge(() => Date.now(), HOUR),
  "wrong: ids are forgotten by the monotonic clock": byAge(() => performance.now(), HOUR),
  "wrong: ids are forgotten by hrtime": byAge(() => process.hrtime()[0] * 1000, HOUR),
  "wrong: ids are forgotten by a timer from the import": (id) => !sweptHourly.has(id) && sweptHourly.add(id),
  "ids are kept for two days": byAge(() => Date.now(), 48 * HOUR),
};

for (const [name, isNew] of Object.entries(inboxes)) {
  test(name, () =>
    emulate(async (arcade) => {
      let payments = 0;
      const receiver = async (request) => {
        await sleep(1);
        if (isNew(request.headers.get("webhook-id"))) payments++;
        return new Response();
      };
      const hook = await arcade.subscribe(receiver, ["order.paid"]);
      await hook.loseResponse();
      await hook.refuse({ times: 6 });
      await arcade.emit("order.paid");
      await arcade.drain();
      assert.ok(payments === 1, `the order was paid ${payments} times`);
    }),
  );
}

test("a date of the test equals one from outside it", () => {
  const outside = new Date(5);
  return emulate(async (arcade) => {
    await arcade.advance("1d");
    assert.deepStrictEqual(new Date(5), outside);
    assert.deepStrictEqual([new Date(), Date()], [new Date(Date.now()), String(arcade.now)]);
  });
});

const pauses = {
  "a job of crypto": () => promisify(pbkdf2)("password", "salt", 50_000, 32, "sha256"),
  "turns of the event loop": async () => {
    for (let turn = 0; turn < 50; turn++) await new Promise(setImmediate);
  },
};

for (const [name, pause] of Object.entries(pauses)) {
  test(`an advance waits for ${name}`, () =>
    emulate(async (arcade) => {
      const [start, minutes] = [Date.now(), []];
      async function attempt() {
        await pause();
        if (minutes.push((Date.now() - start) / 60_000) < 3) setTimeout(attempt, 60_000);
      }
      setTimeout(attempt, 60_000);
      await arcade.advance("1h");
      assert.deepStrictEqual(minutes, [1, 2, 3]);
    }));
}

test("after a test the date is real, and timers behave like real ones", async () => {
  const [realDate, start] = [Date, Date.now()];
  let sleeping;
  await emulate(async (arcade) => {
    await arcade.advance("90d");
    sleeping = sleep(50, "woken");
  });
  assert.ok(Date === realDate && Date.now() - start < HOUR);
  // Nothing else keeps the process alive meanwhile.
  assert.equal(await sleeping, "woken");

  const fired = [];
  clearTimeout(setTimeout(() => fired.push("cleared"), 1));
  clearTimeout(Number(setTimeout(() => fired.push("cleared by its id"), 1)));
  const once = setTimeout((word) => fired.push(word), 1, "once");
  await sleep(20);
  once.refresh();
  await sleep(20);
  assert.deepEqual(fired, ["once", "once"]);
});
