// Receivers on a SQLite that is linked statically. The first argument names the design.
import cluster from "node:cluster";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import Database from "libsql";
import { Webhook } from "standardwebhooks";

const { DB, JOURNAL = "delete", PORT, SECRET, WORKERS } = process.env;
const db = new Database(DB);
db.exec("PRAGMA busy_timeout = 5000");
if (cluster.isPrimary) {
  db.exec(`PRAGMA journal_mode = ${JOURNAL}`);
  db.exec("CREATE TABLE IF NOT EXISTS inbox (id TEXT PRIMARY KEY)");
  db.exec("CREATE TABLE IF NOT EXISTS paid (order_id)");
}

function claimAndPay(id) {
  if (db.prepare("INSERT OR IGNORE INTO inbox VALUES (?)").run(id).changes) {
    db.exec("INSERT INTO paid VALUES (7)");
  }
}

const designs = { two_commits: claimAndPay, one_transaction: db.transaction(claimAndPay).immediate };

async function statusFor(request) {
  try {
    const event = new Webhook(SECRET).verify(await buffer(request), request.headers);
    if (event.type !== "order.paid") return 403;
  } catch {
    return 400;
  }
  try {
    designs[process.argv[2]](request.headers["webhook-id"]);
    return 204;
  } catch {
    return 500;
  }
}

if (WORKERS && cluster.isPrimary) {
  for (let count = 0; count < WORKERS; count++) cluster.fork();
} else {
  createServer(async (request, response) => response.writeHead(await statusFor(request)).end()).listen(
    PORT,
    "127.0.0.1",
  );
}
