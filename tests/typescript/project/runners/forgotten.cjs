const { emulate } = require("arcade-emulator");

const { test } = globalThis.test ? globalThis : require("node:test");

test("emulate is neither returned nor awaited", () => {
  emulate((arcade) => arcade.drain());
});
