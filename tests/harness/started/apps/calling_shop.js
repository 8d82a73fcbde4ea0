// `node calling_shop.js DESIGN`: the designs of calling_shop.py, on Redis.
import { randomUUID } from "node:crypto";
import { createServer, request as plainRequest } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "redis";
import { Webhook } from "standardwebhooks";

const { MENDED, PORT, REDIS_URL, SECRET, VENDOR_PORT } = process.env;
const ignore = () => {};
const redis = await createClient({ url: REDIS_URL }).on("error", ignore).connect();
const url = (path) => `http://127.0.0.1:${VENDOR_PORT}${path}`;
const post = (path, body, headers) => fetch(url(path), { method: "POST", body, headers });
const pay = (id) => redis.sAdd("paid", id);
let token;

const designs = {
  async takes_an_error_for_an_answer(id) {
    if ((await post("/v1/chat")).ok) await pay(id);
    else if (MENDED) throw new Error("refused");
  },
  has_no_timeout: (id) => redis.sAdd("inbox", id),
  async keeps_its_token(id) {
    token ??= (await (await post("/login")).json()).token;
    if (!(await post("/v1/chat", "", { token })).ok) {
      if (MENDED) token = undefined;
      throw new Error("refused");
    }
    await pay(id);
  },
  async makes_a_new_key(id) {
    if (await redis.sIsMember("paid", id)) return;
    if (!(await post("/charges", id, { "Idempotency-Key": MENDED ? id : randomUUID() })).ok) throw new Error();
    await pay(id);
  },
};

// `fetch` gives up after five minutes by itself, and `http.request` never does.
const call = async () =>
  MENDED
    ? post("/v1/chat")
    : new Promise((resolve, reject) =>
        plainRequest(url("/v1/chat"), { method: "POST" }, (answer) => resolve(answer.resume()))
          .on("error", reject)
          .end(),
      );

createServer(async (request, response) => {
  const body = await buffer(request);
  try {
    new Webhook(SECRET).verify(body, request.headers);
  } catch {
    return response.writeHead(400).end();
  }
  const work = designs[process.argv[2]](request.headers["webhook-id"]);
  response.writeHead(await work.then(() => 204, () => 500)).end();
}).listen(PORT, "127.0.0.1");

while (process.argv[2] === "has_no_timeout") {
  await sleep(1000);
  try {
    for (const id of await redis.sDiff(["inbox", "paid"])) await call().then(() => pay(id));
  } catch {}
}
