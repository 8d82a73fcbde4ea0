// An inbox that forgets after a day pays twice when the last retry comes, 27 hours late.
import type { Arcade } from "arcade-emulator";
import { test } from "arcade-emulator/vitest";
import pg from "pg";
import { createClient } from "redis";
import { afterAll, beforeEach, expect } from "vitest";
import { secret, shop } from "../shop.js";

const db = new pg.Pool({ connectionString: process.env.DATABASE_URL, query_timeout: 30_000 });
const redis = await createClient({ url: process.env.REDIS_URL }).connect();

beforeEach(async () => {
  await db.query("DROP TABLE IF EXISTS inbox");
  await db.query("CREATE TABLE inbox (id text PRIMARY KEY, received_at timestamptz DEFAULT now())");
});
afterAll(() => Promise.all([db.end(), redis.close()]));

function prune(days: number) {
  return db.query("DELETE FROM inbox WHERE received_at < now() - make_interval(days => $1)", [days]);
}

async function isNew(id: string): Promise<boolean> {
  const added = await db.query("INSERT INTO inbox VALUES ($1) ON CONFLICT DO NOTHING", [id]);
  return added.rowCount === 1;
}

async function expectOnePayment(arcade: Arcade, claim: (id: string) => Promise<unknown>) {
  let payments = 0;
  const app = shop(async (_, id) => (await claim(id)) && payments++);
  const hook = await arcade.subscribe(app.express, ["order.paid"], { secret });
  await hook.loseResponse();
  await hook.refuse({ times: 6 });
  const event = await arcade.emit("order.paid", { order_id: 7 });
  await arcade.drain();
  await hook.assertDelivered(event, { attempts: 8 });
  expect(payments).toBe(1);
}

for (const days of [1, 2]) {
  test(`the handler prunes, days: ${days}`, ({ arcade }) =>
    expectOnePayment(arcade, (id) => prune(days).then(() => isNew(id))));

  test(`a timer prunes, days: ${days}`, async ({ arcade, onTestFinished }) => {
    const timer = setInterval(() => void prune(days), 3_600_000);
    onTestFinished(() => clearInterval(timer));
    await expectOnePayment(arcade, isNew);
  });

  test(`Redis expires, days: ${days}`, ({ arcade }) =>
    expectOnePayment(arcade, (id) => redis.set(id, "", { NX: true, EX: days * 86_400 })));
}
