// `node shop.js DESIGN` receives events, and `node shop.js DESIGN worker` works on them.
// KEEP_DAYS is how long a design that forgets ids keeps them, and STEPS lengthens `four_steps`.
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";

const { DATABASE_URL, MYSQL_URL, REDIS_URL, EFFECTS_FILE, PORT, SECRET } = process.env;
const keepSeconds = Number(process.env.KEEP_DAYS ?? 100) * 86400;
const ignore = () => {};

const pool = DATABASE_URL && new (await import("pg")).default.Pool({ connectionString: DATABASE_URL });
pool?.on("error", ignore).on("connect", (client) => client.on("error", ignore));
const mysql = MYSQL_URL && (await import("mysql2/promise")).createPool(MYSQL_URL);
const connectRedis = async () =>
  (await import("redis")).createClient({ url: REDIS_URL }).on("error", ignore).connect();
const redis = REDIS_URL && (await connectRedis());

async function transaction(work) {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    await work(client);
    await client.query("COMMIT");
    client.release();
  } catch (error) {
    client.release(true);
    throw error;
  }
}

const claim = async (db, id) =>
  (await db.query("INSERT INTO inbox (id) VALUES ($1) ON CONFLICT DO NOTHING", [id])).rowCount;
const isKnown = async (id) => (await pool.query("SELECT id FROM inbox WHERE id = $1", [id])).rowCount;
const pay = (db, id) => db.query("INSERT INTO payments VALUES ($1)", [id]);
const payOnce = (id) => transaction(async (db) => (await claim(db, id)) && pay(db, id));
const payInFile = (id) => appendFileSync(EFFECTS_FILE, `${id}\n`);
const seen = new Map();
let cache;

const designs = {
  one_transaction: payOnce,
  four_steps: (id) =>
    transaction(async (db) => {
      if (!(await claim(db, id))) return;
      for (let step = 3; step < (process.env.STEPS ?? 4); step++) {
        await db.query("INSERT INTO audit VALUES ($1)", [id]);
      }
      await pay(db, id);
    }),
  async claim_then_work(id) {
    if (await claim(pool, id)) await pay(pool, id);
  },
  async claims_then_posts(id) {
    if (await claim(pool, id)) await fetch(process.env.SERVICE_URL, { method: "POST" });
  },
  async work_then_claim(id) {
    if (await isKnown(id)) return;
    await pay(pool, id);
    await claim(pool, id);
  },
  async look_then_insert(id) {
    if (await isKnown(id)) return;
    await transaction(async (db) => {
      await claim(db, id);
      await pay(db, id);
    });
  },
  reads_a_flag_first: (id) => redis.get("flag").then(() => designs.look_then_insert(id)),
  answer_then_work: (id) => void setImmediate(() => payOnce(id).catch(ignore)),
  swallows_errors: (id) => payOnce(id).catch(ignore),
  reads_then_writes: (id) =>
    transaction(async (db) => {
      if (!(await claim(db, id))) return;
      const { rows } = await db.query("SELECT total FROM paid");
      await db.query("UPDATE paid SET total = $1", [rows[0].total + 1]);
    }),
  outbox: (id) => claim(pool, id).then(ignore),
  lagging_outbox: (id) => claim(pool, id).then(ignore),
  lagging_with_no_inbox: (id) => pool.query("INSERT INTO audit VALUES ($1)", [id]).then(ignore),
  async lease(id, busy = 409) {
    if (!(await redis.set(`lock:${id}`, "1", { NX: true, EX: 30 }))) return busy;
    await payOnce(id);
    await redis.del(`lock:${id}`);
  },
  async short_lease(id) {
    if (!(await redis.set(`lock:${id}`, "1", { NX: true, EX: 10 }))) return 409;
    await designs.look_then_insert(id);
  },
  lease_answers_200: (id) => designs.lease(id, 200),
  async claim_then_enqueue(id) {
    if (await claim(pool, id)) await redis.lPush("jobs", id);
  },
  // Its worker is quicker than its answer.
  list_queue: (id) => redis.lPush("jobs", id).then(() => sleep(15)),
  workers_look_then_insert: (id) => designs.list_queue(id),
  job_pays_first: (id) => designs.list_queue(id),
  pausing_worker: (id) => designs.list_queue(id),
  visibility_timeout: (id) => redis.xAdd("jobs", "*", { id }).then(ignore),
  async work_in_another_store(id) {
    await transaction(async (db) => (await claim(db, id)) && redis.rPush("payments", id));
  },
  async posts_in_the_transaction(id) {
    const post = () => fetch(process.env.SERVICE_URL, { method: "POST" });
    await transaction(async (db) => (await claim(db, id)) && post());
  },
  async reads_a_flag_then_pays_first(id) {
    await pool.query("SELECT count(*) FROM audit");
    if (await redis.hGet("inbox", id)) return;
    await redis.rPush("payments", id);
    await redis.hSet("inbox", id, "block");
  },
  async gives_up_on_a_middle_read(id) {
    await redis.get("first");
    if (!(await redis.exists("second").then(() => true, ignore))) return;
    await redis.get("third");
    await designs.redis_script(id);
  },
  async reads_a_flag_and_works_in_memory(id) {
    await redis.get("flag");
    designs.interval_sweep(id);
  },
  async has_a_key_for_each_event(id) {
    await redis.incr("requests");
    if (await redis.sAdd(`seen:${id.slice(-8).replace(/\d/g, (digit) => "ghijklmnop"[digit])}`, id)) payInFile(id);
  },
  tries_twice: (id) => payOnce(id).catch(() => payOnce(id)),
  async redis_script(id) {
    const script = "if redis.call('SET', KEYS[1], 1, 'NX', 'EX', ARGV[1]) then redis.call('RPUSH', KEYS[2], KEYS[1]) end";
    await redis.eval(script, { keys: [`inbox:${id}`, "payments"], arguments: [String(keepSeconds)] });
  },
  async redis_look_then_insert(id) {
    if (!(await redis.get(`inbox:${id}`))) await redis.multi().set(`inbox:${id}`, "1").rPush("payments", id).exec();
  },
  async mysql_claim_then_work(id) {
    const [{ affectedRows }] = await mysql.execute("INSERT IGNORE INTO inbox (id) VALUES (?)", [id]);
    if (affectedRows) await mysql.execute("INSERT INTO payments VALUES (?)", [id]);
  },
  async sql_prunes(id) {
    await pool.query("DELETE FROM inbox WHERE at < now() - make_interval(secs => $1)", [keepSeconds]);
    await payOnce(id);
  },
  async lru_cache(id) {
    cache ??= new (await import("lru-cache")).LRUCache({ max: 1e5, ttl: keepSeconds * 1000 });
    if (!cache.has(id)) cache.set(id, true) && payInFile(id);
  },
  interval_sweep(id) {
    if (!seen.has(id)) seen.set(id, Date.now()) && payInFile(id);
  },
};

const workers = {
  async outbox(pause = 0) {
    await transaction(async (db) => {
      const { rows } = await db.query("SELECT id FROM inbox WHERE NOT done FOR UPDATE SKIP LOCKED");
      if (rows.length) await sleep(pause);
      for (const { id } of rows) {
        await pay(db, id);
        await db.query("UPDATE inbox SET done = true WHERE id = $1", [id]);
      }
    });
    await sleep(200);
  },
  lagging_outbox: () => workers.outbox(1000),
  async lagging_with_no_inbox() {
    if (!(await pool.query("SELECT FROM audit")).rowCount) return sleep(200);
    await sleep(1000);
    await pool.query("WITH jobs AS (DELETE FROM audit RETURNING id) INSERT INTO payments SELECT id FROM jobs");
  },
  async claim_then_enqueue() {
    const { element: id } = await redis.brPop("jobs", 0);
    await pay(pool, id);
  },
  async list_queue() {
    const { element: id } = await redis.brPop("jobs", 0);
    if (pool) await payOnce(id);
    else if (!readFileSync(EFFECTS_FILE, { flag: "a+" }).includes(id)) appendFileSync(EFFECTS_FILE, `${id}\n`);
  },
  async job_pays_first() {
    const { element: id } = await redis.brPop("jobs", 0);
    while (!(await designs.work_then_claim(id).then(() => true, ignore))) await sleep(100);
  },
  // It takes the next job while it works on one.
  async workers_look_then_insert() {
    const { element: id } = await redis.brPop("jobs", 0);
    designs.look_then_insert(id).catch(ignore);
  },
  // A jump fires its timeout, and it is then asleep when the next job comes.
  async pausing_worker() {
    const since = Date.now();
    const job = await redis.brPop("jobs", 0.05);
    if (job) await payOnce(job.element);
    else if (Date.now() - since > 60_000) await sleep(30_000);
  },
  async visibility_timeout() {
    await redis.xGroupCreate("jobs", "shop", "0", { MKSTREAM: true }).catch(ignore);
    const { messages: stale } = await redis.xAutoClaim("jobs", "shop", "me", 3600_000, "0");
    const fresh = await redis.xReadGroup("shop", "me", { key: "jobs", id: ">" }, { BLOCK: 1000 });
    for (const job of [...stale, ...(fresh?.[0].messages ?? [])]) {
      await payOnce(job.message.id);
      await redis.xAck("jobs", "shop", job.id);
    }
  },
};

const [design, role] = process.argv.slice(2);
while (role === "worker") await workers[design]().catch(() => sleep(100));

if (design === "interval_sweep") {
  setInterval(() => {
    for (const [id, at] of seen) if (Date.now() - at > keepSeconds * 1000) seen.delete(id);
  }, 3600_000);
}

async function receive(request) {
  let event;
  try {
    event = new Webhook(SECRET).verify(await buffer(request), request.headers);
  } catch {
    return 400;
  }
  if (event.type !== "order.paid") return 403;
  return (await designs[design](request.headers["webhook-id"])) ?? 204;
}

createServer(async (request, response) => {
  response.writeHead(await receive(request).catch(() => 500)).end();
}).listen(PORT, "127.0.0.1");
