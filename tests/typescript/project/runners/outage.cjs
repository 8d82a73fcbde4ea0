// The tests that every runner gets. Those whose names start with "wrong" must fail.
const assert = require("node:assert");
const { emulate } = require("arcade-emulator");
const express = require("express");
const { Webhook } = require("standardwebhooks");

const keyAtImport = process.env.ARCADE_API_KEY;
const secret = "whsec_c2VjcmV0LWZvci1sb2NhbC10ZXN0cy1vbmx5IQ==";
const receivers = {
  fetch: async (request) => {
    new Webhook(secret).verify(await request.text(), Object.fromEntries(request.headers));
    return new Response();
  },
  express: express().post("/", express.text({ type: "*/*" }), (request, response) => {
    new Webhook(secret).verify(request.body, request.headers);
    response.end();
  }),
};

async function outage(arcade, receiver = receivers.fetch) {
  assert.equal(keyAtImport, arcade.apiKey);
  const hook = await arcade.subscribe(receiver, ["order.paid"], { secret });
  await hook.fail({ times: 8, status: 503 });
  const event = await arcade.emit("order.paid", { order_id: 7 });
  await arcade.drain();
  await hook.retry(await hook.assertDead(event, { attempts: 8, data: { order_id: 7 } }));
  await hook.assertDelivered(event);
}

function declareTests(test) {
  for (const [kind, receiver] of Object.entries(receivers)) {
    test(`an outage: ${kind}`, () => emulate((arcade) => outage(arcade, receiver)));
  }

  test("wrong secret", () =>
    emulate(async (arcade) => {
      await arcade.subscribe(receivers.express, ["order.paid"]);
      await arcade.emit("order.paid");
    }));

  test("wrong without await", () =>
    emulate(async (arcade) => {
      (await arcade.subscribe(receivers.fetch, ["order.paid"])).assertDead();
    }));
}

module.exports = { declareTests, outage };
