// One receiver in the shapes that frameworks give it.
import express from "express";
import { Hono } from "hono";
import { Webhook } from "standardwebhooks";

export const secret = "whsec_c2VjcmV0LWZvci1sb2NhbC10ZXN0cy1vbmx5IQ==";

export function shop(pay: (orderId: number, deliveryId: string) => unknown = () => {}) {
  async function receive(body: string, headers: Record<string, string>): Promise<number> {
    let event: { data: { order_id: number } };
    try {
      event = new Webhook(secret).verify(body, headers) as typeof event;
    } catch {
      return 400;
    }
    await pay(event.data.order_id, headers["webhook-id"]);
    return 204;
  }

  async function POST(request: Request): Promise<Response> {
    const status = await receive(await request.text(), Object.fromEntries(request.headers));
    return new Response(null, { status });
  }

  return {
    fetch: POST,
    hono: new Hono().post("/", (context) => POST(context.req.raw)),
    express: express().post("/", express.text({ type: "*/*" }), async (request, response) => {
      response.sendStatus(await receive(request.body, request.headers as Record<string, string>));
    }),
  };
}

export const KINDS = ["fetch", "hono", "express"] as const;
