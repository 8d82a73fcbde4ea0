// An outbox that backs off by the database's own clock.
import type { Arcade } from "arcade-emulator";
import { test } from "arcade-emulator/vitest";
import pg from "pg";
import { afterAll, afterEach, beforeEach, expect } from "vitest";
import { callTool } from "../client.js";

const db = new pg.Pool({ connectionString: process.env.DATABASE_URL, query_timeout: 30_000 });
const POST = "Slack.SendMessage";
let poller: NodeJS.Timeout;

beforeEach(async () => {
  await db.query("DROP TABLE IF EXISTS outbox");
  await db.query("CREATE TABLE outbox (tries int DEFAULT 0, due_at timestamptz DEFAULT now())");
});
afterEach(() => clearInterval(poller));
afterAll(() => db.end());

/** The pauses between the tries are 4 minutes, 8 minutes, 16 minutes and so on. */
async function poll() {
  const { rows } = await db.query(
    `UPDATE outbox SET tries = tries + 1, due_at = now() + interval '4 minutes' * 2 ^ tries
     WHERE due_at <= now() RETURNING tries`,
  );
  if (rows.length && (await callTool(POST)).ok) await db.query("DELETE FROM outbox");
}

async function start(arcade: Arcade, pollMs: number) {
  poller = setInterval(poll, pollMs);
  const receiver = () => db.query("INSERT INTO outbox DEFAULT VALUES").then(() => new Response());
  const slack = await arcade.tool(POST, { result: "sent" });
  return { slack, hook: await arcade.subscribe(receiver, ["order.paid"]) };
}

test.for([
  { pollMs: 60_000, advances: 1 },
  { pollMs: 60_000, advances: 20 },
  { pollMs: 1000, advances: 1 },
])("three tries, polled each $pollMs ms in $advances advances", async (each, { arcade }) => {
  const { slack } = await start(arcade, each.pollMs);
  await slack.fail({ duration: "1h" });
  await arcade.emit("order.paid");
  for (let count = 0; count < each.advances; count++) await arcade.advance(1200 / each.advances);
  expect(await slack.calls).toHaveLength(3);
});

test("a drain beside a poll of one second makes few queries", async ({ arcade }) => {
  const { slack, hook } = await start(arcade, 1000);
  let queries = 0;
  db.on("acquire", () => queries++);
  await hook.refuse({ times: 7 });
  await arcade.emit("order.paid");
  await arcade.drain();
  await arcade.advance(1);
  expect(await slack.effects).toBe(1);
  expect(queries).toBeLessThan(400);
});
