const { emulate } = require("arcade-emulator");
const { declareTests, outage } = require("./outage.cjs");

declareTests(test);

test("Jest's fake timers follow the clock", async () => {
  jest.useFakeTimers({ doNotFake: ["nextTick", "setImmediate", "queueMicrotask"] });
  const hourly = jest.fn();
  setInterval(hourly, 3_600_000);
  await emulate(outage);
  expect(hourly).toHaveBeenCalledTimes(27);
  jest.useRealTimers();
});
