// `node lasting.js DESIGN`: receivers whose bug shows only under a fault that lasts.
// With MENDED=1, each is its right twin. Those with a poller run it in the same process.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { createClient } from "redis";
import { Webhook } from "standardwebhooks";

const { ARCADE_API_KEY, ARCADE_BASE_URL, DATABASE_URL, MENDED, PORT, REDIS_URL, SECRET } = process.env;
const ignore = () => {};
const connectionTimeoutMillis = Number(process.env.POOL_WAIT_MS ?? 0);
const pool = new pg.Pool({ connectionString: DATABASE_URL, max: 10, connectionTimeoutMillis });
pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
const connectRedis = () => createClient({ url: REDIS_URL }).on("error", ignore).connect();
const redis = REDIS_URL && (await connectRedis());

async function transaction(work) {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    const result = await work(client);
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    client.release(true);
    throw error;
  }
}

const changes = async (db, ...query) => (await db.query(...query)).rowCount > 0;
const claim = (db, id) => changes(db, "INSERT INTO inbox (id) VALUES ($1) ON CONFLICT DO NOTHING", [id]);
const pay = (db, id) => db.query("INSERT INTO payments VALUES ($1)", [id]);
const finish = (id) =>
  transaction(async (db) => {
    if (await changes(db, "UPDATE inbox SET done = true WHERE id = $1 AND NOT done", [id])) await pay(db, id);
  });
const openRows = async (most) =>
  (await pool.query("SELECT id FROM inbox WHERE NOT done AND at <= now() ORDER BY at LIMIT $1", [most])).rows;
const store = (id) => claim(pool, id).then(ignore);

async function callTool(name) {
  const response = await fetch(`${ARCADE_BASE_URL}/v1/tools/execute`, {
    method: "POST",
    headers: { authorization: ARCADE_API_KEY },
    body: JSON.stringify({ tool_name: name, user_id: "ann" }),
  });
  const { success } = await response.json();
  if (!success && MENDED) throw new Error("the tool failed");
  return success;
}

const bodies = new Map();
let failuresInARow = 0;
const designs = {
  records_then_calls: {
    async receive(id) {
      if (await claim(pool, id)) await callTool("Slack.SendMessage");
    },
  },
  breaker_never_closes: {
    async receive(id) {
      if (failuresInARow >= 3) return 500;
      failuresInARow++;
      await transaction(async (db) => (await claim(db, id)) && pay(db, id));
      failuresInARow = 0;
    },
  },
  // It tries a row TRIES times in a row, and then sets it aside.
  sets_poison_aside: {
    receive: (id, body) => void bodies.set(id, body) ?? store(id),
    pause: 2000,
    async poll() {
      for (const { id } of await openRows(100)) {
        for (let tries = 1; ; tries++) {
          try {
            await pool.query("SELECT $1::jsonb", [bodies.get(id) ?? "{}"]);
            await finish(id);
            break;
          } catch {
            if (tries >= Number(process.env.TRIES)) {
              await pool.query("UPDATE inbox SET done = true WHERE id = $1", [id]);
              break;
            }
            await sleep(5000);
          }
        }
      }
    },
  },
  ignores_tool_error: {
    receive: (id) => transaction(async (db) => void ((await claim(db, id)) && (await callTool("Slack.SendMessage")))),
  },
  ignores_error_of_an_uncounted_tool: {
    receive: (id) =>
      transaction(async (db) => {
        if (!(await claim(db, id))) return;
        await callTool("Slack.SendMessage");
        await pay(db, id);
      }),
  },
  // It never calls the tool again after its first error, so the fault cannot be repeated.
  switches_off_an_uncounted_tool: {
    receive(id) {
      return transaction(async (db) => {
        if (!(await claim(db, id))) return;
        if (!this.isOff) this.isOff = !(await callTool("Slack.SendMessage"));
        await pay(db, id);
      });
    },
  },
  // TRIES is how often it tries, PAUSE_MS apart, before it gives a row up.
  gives_up: {
    receive: store,
    async poll() {
      for (const { id } of await openRows(100)) {
        const giveUp = () => pool.query("UPDATE inbox SET done = true WHERE id = $1", [id]);
        const isOver = (tries) => !MENDED && tries > Number(process.env.TRIES ?? 3);
        for (let tries = 1; !(await (isOver(tries) ? giveUp() : finish(id)).then(() => true, ignore)); tries++) {
          await sleep(Number(process.env.PAUSE_MS ?? 5000));
        }
      }
    },
  },
  gives_up_on_a_tool: {
    receive: store,
    async poll() {
      for (const { id } of await openRows(100)) {
        for (let tries = 1; !(await callTool("Slack.SendMessage").then(() => true, ignore)); tries++) {
          if (tries > 3 && !MENDED) break;
          await sleep(5000);
        }
        const record = () => pool.query("UPDATE inbox SET done = true WHERE id = $1", [id]);
        while (!(await record().catch(ignore))) await sleep(5000);
      }
    },
  },
  // Events wait in line. When one fails, a long line is emptied, and its events are answered 204.
  empties_its_line: {
    line: new Set(),
    async receive(id) {
      const turn = Symbol();
      this.line.add(turn);
      const work = async () => this.line.delete(turn) && transaction(async (db) => (await claim(db, id)) && pay(db, id));
      const result = Promise.resolve(this.last).then(work);
      this.last = result.catch(() => !MENDED && this.line.size > 5 && this.line.clear());
      await result;
    },
  },
  // On SIGTERM it waits for STOP_SECONDS, and then drops its rows.
  stops_slowly: {
    receive: store,
    pause: 1000,
    async poll() {
      if (!this.isStopping) for (const { id } of await openRows(100)) await finish(id);
    },
    async stop() {
      this.isStopping = true;
      await sleep(process.env.STOP_SECONDS * 1000);
      await pool.query("UPDATE inbox SET done = true");
    },
  },
  // Its first burst meets errors, and no later one does.
  sheds_load_once: {
    async receive(id) {
      if (pool.waitingCount > 5 && !this.hasShed) return (this.hasShed = 503);
      await transaction(async (db) => (await claim(db, id)) && pay(db, id));
    },
  },
  lease_runs_out: {
    async receive(id) {
      const lease = `INSERT INTO inbox (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET at = now()
        WHERE NOT inbox.done AND inbox.at < now() - interval '15 seconds'`;
      if (!(await changes(pool, lease, [id]))) {
        return (await changes(pool, "SELECT FROM inbox WHERE id = $1 AND done", [id])) ? 204 : 409;
      }
      await pool.query("SELECT count(*) FROM audit");
      if (MENDED) return finish(id);
      await transaction(async (db) => {
        await pay(db, id);
        await db.query("UPDATE inbox SET done = true WHERE id = $1", [id]);
      });
    },
  },
  pool_deadlocks: {
    receive: (id) =>
      transaction(async (db) => {
        if (!(await claim(db, id))) return;
        await (MENDED ? db : pool).query("SELECT count(*) FROM audit");
        await pay(db, id);
      }),
  },
  sheds_load: {
    async receive(id) {
      if (pool.waitingCount > 5) return MENDED ? 429 : 503;
      await transaction(async (db) => (await claim(db, id)) && pay(db, id));
    },
  },
  job_overtakes_commit: {
    async receive(id) {
      await transaction(async (db) => {
        if ((await claim(db, id)) && !MENDED) await redis.lPush("jobs", id);
      });
      if (MENDED) await redis.lPush("jobs", id);
    },
    async poll() {
      this.queue ??= await connectRedis();
      const { element: id } = await this.queue.brPop("jobs", 0);
      // The commit has usually come by now.
      await sleep(100);
      await finish(id);
    },
  },
  drops_rows_at_shutdown: {
    receive: store,
    pause: 1000,
    async poll() {
      for (const { id } of await openRows(100)) await finish(id);
    },
    stop: () => MENDED || pool.query("UPDATE inbox SET done = true"),
  },
  poison_blocks_the_queue: {
    receive: (id, body) => void bodies.set(id, body) ?? store(id),
    async poll() {
      for (const { id } of await openRows(Number(process.env.BATCH))) {
        try {
          await pool.query("SELECT $1::jsonb", [bodies.get(id) ?? "{}"]);
          await finish(id);
        } catch {
          if (MENDED) await pool.query("UPDATE inbox SET at = now() + interval '1 hour' WHERE id = $1", [id]);
        }
      }
    },
  },
};
const design = designs[process.argv[2]];

async function receive(request) {
  const body = await buffer(request);
  let event;
  try {
    event = new Webhook(SECRET).verify(body, request.headers);
  } catch {
    return 400;
  }
  if (event.type !== "order.paid") return 403;
  return (await design.receive(request.headers["webhook-id"], body.toString())) ?? 204;
}

process.on("SIGTERM", async () => process.exit((await design.stop?.(), 0)));
createServer(async (request, response) => {
  response.writeHead(await receive(request).catch(() => 500)).end();
}).listen(PORT, "127.0.0.1");
while (design.poll) {
  await design.poll().catch(ignore);
  await sleep(design.pause ?? 200);
}
