// An app whose clean-up would empty a database of the user's. ADDRESS is its port or its path.
const { once } = require("node:events");
const net = require("node:net");
const { emulate } = require("arcade-emulator");

const { test } = globalThis.test ? globalThis : require("node:test");
const { ADDRESS, CONNECTS, SETTINGS = "{}", FAKES } = process.env;
if (FAKES) jest.useFakeTimers({ doNotFake: ["nextTick", "setImmediate", "queueMicrotask"] });

function connect() {
  const socket = /^\d+$/.test(ADDRESS) ? net.connect(ADDRESS, "127.0.0.1") : net.connect(ADDRESS);
  return socket.on("error", () => {});
}

for (const number of [1, 2]) {
  test(`the clean-up runs: ${number}`, async () => {
    let database = CONNECTS === "before the test" ? connect() : undefined;
    if (database) await once(database, "connect");
    const cleanUp = setInterval(() => {
      database ??= connect();
      database.write("DELETE\n");
    }, 3_600_000);
    try {
      await emulate((arcade) => arcade.advance("1h"), JSON.parse(SETTINGS));
    } finally {
      clearInterval(cleanUp);
      database?.destroy();
    }
  });
}
