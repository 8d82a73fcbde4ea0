// A sound receiver whose work is done by pg-boss. A sweep sends again what pg-boss has given up.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import pg from "pg";
import PgBoss from "pg-boss";
import { Webhook } from "standardwebhooks";

const { DATABASE_URL, PORT, SECRET } = process.env;
const ignore = () => {};
const pool = new pg.Pool({ connectionString: DATABASE_URL }).on("error", ignore);
const boss = await new PgBoss(DATABASE_URL).on("error", ignore).start();
await boss.createQueue("pay");

const PAY_ONCE = `WITH marked AS (UPDATE inbox SET done = true WHERE id = $1 AND NOT done RETURNING id)
  INSERT INTO payments SELECT id FROM marked`;
await boss.work("pay", { batchSize: 100 }, async (jobs) => {
  for (const { data } of jobs) await pool.query(PAY_ONCE, [data.id]);
});

async function sweep() {
  const { rows } = await pool.query("SELECT id FROM inbox WHERE NOT done");
  for (const { id } of rows) await boss.send("pay", { id });
}
setInterval(() => sweep().catch(ignore), 300_000);

async function receive(request) {
  let event;
  try {
    event = new Webhook(SECRET).verify(await buffer(request), request.headers);
  } catch {
    return 400;
  }
  if (event.type !== "order.paid") return 403;
  const id = request.headers["webhook-id"];
  await pool.query("INSERT INTO inbox (id) VALUES ($1) ON CONFLICT DO NOTHING", [id]);
  await boss.send("pay", { id });
  return 204;
}

createServer(async (request, response) => {
  response.writeHead(await receive(request).catch(() => 500)).end();
}).listen(PORT, "127.0.0.1");
