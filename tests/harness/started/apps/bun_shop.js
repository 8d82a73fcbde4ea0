// A receiver for Bun that keeps ids in memory. SWEEP is `nightly` or `hourly`.
import { appendFileSync } from "node:fs";
import cron from "node-cron";
import { Webhook } from "standardwebhooks";

const { EFFECTS_FILE, KEEP_DAYS, PORT, SECRET, SWEEP } = process.env;
const seen = new Map();

function sweep() {
  for (const [id, at] of seen) if (Date.now() - at > KEEP_DAYS * 864e5) seen.delete(id);
}

if (SWEEP === "nightly") cron.schedule("0 3 * * *", sweep);
else setInterval(sweep, 3600_000);

async function receive(request) {
  try {
    new Webhook(SECRET).verify(await request.text(), Object.fromEntries(request.headers));
  } catch {
    return new Response(null, { status: 400 });
  }
  const id = request.headers.get("webhook-id");
  if (!seen.has(id)) appendFileSync(EFFECTS_FILE, "paid\n");
  if (!seen.has(id)) seen.set(id, Date.now());
  return new Response(null, { status: 204 });
}

Bun.serve({ hostname: "127.0.0.1", port: PORT, fetch: receive });
