import { writeFile } from "node:fs/promises";
import type { ArcadeEvent, EventData, WebhookBody } from "arcade-emulator";
import { test } from "arcade-emulator/vitest";
import { expect, expectTypeOf } from "vitest";

const accept = () => new Response();
const MAIL = "gmail.message.received";
const READ_MAIL = "https://www.googleapis.com/auth/gmail.readonly";

/** The types fail unless `fields` names all the fields of the data's type, and no other. */
function expectFields<Data extends object>(data: Data, fields: NoInfer<Record<keyof Data, 1>>) {
  expect(Object.keys(data).sort()).toEqual(Object.keys(fields).sort());
}

test("a schedule", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["sync.due"]);
  const start = Date.now();
  const schedule = await arcade.schedule("sync.due", { intervalSeconds: 3600, payload: { id: 1 } });
  expect([await schedule.name, await schedule.eventType]).toEqual(["sync.due", "sync.due"]);
  expect(await schedule.nextFireAt).toEqual(new Date(start + 3_600_000));
  await schedule.late("30s");
  await arcade.advance("1h");
  expect(await schedule.events()).toEqual([]);
  await arcade.advance("30s");
  await hook.assertDelivered("sync.due", { data: { id: 1 } });
  await schedule.late(30, { times: 5 });
  await schedule.clearFaults();
  await arcade.advance("59m30s");
  await schedule.disable();
  await arcade.advance("1d");
  expect([await schedule.enabled, await schedule.nextFireAt]).toEqual([false, null]);
  await schedule.enable();
  await arcade.advance("1h");
  expect(await schedule.events()).toHaveLength(3);
  await schedule.delete();
  await arcade.schedule("report.due", { cron: "0 9 * * 1-5", timezone: "Europe/Paris", name: "report" });
  const [report, ...others] = await arcade.schedules();
  expect([await report.name, others]).toEqual(["report", []]);
});

test("mail waits while an account is expired", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, [MAIL, "connected_account.expired"]);
  const account = await arcade.connect("ann@example.com", "google");
  const trigger = await arcade.trigger(MAIL, account, { config: { subject_contains: "invoice" } });
  await account.expire();
  const id = await account.receiveEmail("Invoice 7", { sender: "bob@example.com", cc: ["cy@example.com"] });
  await account.receiveEmail("Lunch");
  await arcade.advance("1h");
  const expiry = await hook.assertDelivered("connected_account.expired");
  expect([expiry.data.reason, await account.status]).toEqual(["refresh_failed", "expired"]);
  expect([await trigger.health, await trigger.events()]).toEqual(["unhealthy", []]);
  expect(await trigger.healthReason).toContain("expired");

  await account.reconnect();
  await trigger.failPoll();
  await arcade.advance("1m");
  expect(await trigger.events()).toEqual([]);
  await arcade.advance("1m");
  expect([await trigger.lastPolledAt, await trigger.blockedReason]).toEqual([arcade.now, null]);
  const [{ data }, ...others] = await trigger.events();
  expect([data.message_id, data.from, data.cc, others]).toEqual([id, "bob@example.com", ["cy@example.com"], []]);
  expectFields(data, { message_id: 1, thread_id: 1, subject: 1, from: 1, to: 1, cc: 1, received_at: 1 });
  const common = { organization_id: 1, project_id: 1, user_id: 1, provider_id: 1, connection_id: 1, status: 1 } as const;
  expectFields(expiry.data, { ...common, reason: 1 });
  expectFields((await arcade.events("connected_account.created"))[0].data, common);
  expectFields((await arcade.events("connected_account.reconnected"))[0].data, common);
  expect((await arcade.triggers()).map((each) => each.id)).toEqual([trigger.id]);
});

test("an account expires later, gets fewer scopes, and is deleted", async ({ arcade }) => {
  const account = await arcade.connect("ann", "google", { scopes: [READ_MAIL, "calendar"] });
  await account.expire("no_refresh_token", { after: "1h" });
  expect(await account.status).toBe("active");
  await arcade.advance("1h");
  expect((await arcade.events("connected_account.expired"))[0].data.reason).toBe("no_refresh_token");
  await account.reconnect([READ_MAIL]);
  await account.expire({ after: 60 });
  expect([await account.status, await account.scopes]).toEqual(["active", [READ_MAIL]]);
  expect(await arcade.accounts()).toEqual([expect.objectContaining({ userId: "ann", providerId: "google" })]);
  await account.delete();
  expect(await arcade.accounts()).toEqual([]);
});

test("a mail comes from a file or from bytes", async ({ arcade }) => {
  const account = await arcade.connect("ann@example.com", "google");
  const trigger = await arcade.trigger(MAIL, account);
  const mail = (subject: string) => Buffer.from(`From: bob@example.com\r\nSubject: ${subject}\r\n\r\nHi`);
  await writeFile("first.eml", mail("First"));
  const threadId = await account.receiveEmail({ eml: "first.eml" });
  await account.receiveEmail({ eml: mail("Second") });
  await account.receiveEmail("Third", { threadId });
  await arcade.advance("1m");
  const mails = (await trigger.events()).map((each) => each.data);
  expect(mails.map((each) => each.subject)).toEqual(["First", "Second", "Third"]);
  expect(mails.map((each) => each.thread_id === threadId)).toEqual([true, false, true]);
});

test("the app's authorizations are approved or denied", async ({ arcade }) => {
  await arcade.provider("helpdesk", { scopes: ["tickets"] });
  for (const user_id of ["ann", "bob"]) {
    const body = { user_id, auth_requirement: { provider_id: "helpdesk" } };
    await arcade.api("POST $SCOPE/auth/authorize", { body });
  }
  const [ann, bob] = await arcade.authorizations();
  const account = await arcade.approve(ann.id);
  await arcade.deny(bob.id);
  expect([account.userId, await account.scopes]).toEqual(["ann", ["tickets"]]);
  expect((await arcade.authorizations()).map((each) => each.status)).toEqual(["completed", "failed"]);
});

test("a declared trigger type", async ({ arcade }) => {
  await arcade.provider("helpdesk");
  const payloadSchema = { type: "object", required: ["ticket"] };
  await arcade.triggerType("ticket.opened", "helpdesk", { kind: "poll", pollIntervalSeconds: 300, payloadSchema });
  const trigger = await arcade.trigger("ticket.opened", await arcade.connect("ann", "helpdesk"));
  await expect(trigger.observe({})).rejects.toThrow("ticket");
  await trigger.observe({ ticket: 1 });
  expect(await trigger.events()).toEqual([]);
  await arcade.advance("5m");
  expect((await trigger.events()).map((each) => each.data)).toEqual([{ ticket: 1 }]);
});

test("Slack posts, and posts again", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["slack.message.received"]);
  const slack = await arcade.ingress("slack", await arcade.connect("bot", "slack"), { signingSecret: "s3cret" });
  expect([slack.signingSecret, await slack.verified]).toEqual(["s3cret", false]);
  expect([(await slack.verify()).outcome, await slack.verified]).toEqual(["challenge", true]);
  const message = await slack.sendMessage("Grüße", { channel: "C7" });
  await slack.sendMessage();
  await arcade.advance("10m");
  expect([message.outcome, (await slack.redeliver(message)).outcome]).toEqual(["published", "duplicate"]);
  await hook.assertDelivered(null, { data: { event: { text: "Grüße", channel: "C7" } } });
  const events = await arcade.events("slack.message.received");
  expect(new Set(events.map((each) => each.data.event.ts)).size).toBe(2);
  await slack.remove();
  expect((await slack.sendMessage()).statusCode).toBe(404);
});

test("GitHub pushes", async ({ arcade }) => {
  const hook = await arcade.subscribe(accept, ["github.push.received"]);
  const github = await arcade.ingress("github", await arcade.connect("ann", "github"));
  expect((await github.verify()).statusCode).toBe(200);
  await github.push("Fix it", { repository: "acme/shop" });
  const { data } = await hook.assertDelivered("github.push.received");
  expect([data.head_commit.message, data.repository.name, data.sender.login]).toEqual(["Fix it", "shop", "acme"]);
  expect((await github.push("Another", { repositoryId: 2 })).outcome).toBe("other_target");
});

test("another project has its own events, on the same clock", async ({ arcade }) => {
  const other = await arcade.project("acme", "shop");
  const [mine, theirs] = [await arcade.subscribe(accept, ["tick"]), await other.subscribe(accept, ["tick"])];
  await other.schedule("tick", { intervalSeconds: 60 });
  await arcade.advance("2m");
  expect([(await mine.deliveries()).length, (await theirs.deliveries()).length]).toEqual([0, 2]);
  expect(await mine.url).not.toBe(await theirs.url);
  expect((await other.project(arcade.orgId, arcade.projectId)).apiKey).toBe(arcade.apiKey);
});

test("a slip with a producer is refused", async ({ arcade }) => {
  const pending = arcade.connect("ann", "slack");
  const account = await pending;
  const slack = await arcade.ingress("slack", account);
  const slips: [() => Promise<unknown>, string][] = [
    // @ts-expect-error
    [() => arcade.schedule("tick", { interval: 60 }), "`interval` is not one of the options"],
    [() => arcade.schedule("tick", {}), "interval_seconds"],
    // @ts-expect-error
    [() => arcade.ingress("slack", pending), "Expected an account"],
    // @ts-expect-error
    [() => arcade.trigger(MAIL, "ann"), "Expected an account"],
    // @ts-expect-error
    [() => arcade.ingress("teams"), "Only slack and github"],
    [() => slack.push(), "is for a github ingress"],
    // @ts-expect-error
    [() => slack.sendMessage({ channel: "C7" }), "its text before its options"],
    // @ts-expect-error
    [() => account.expire("revoked"), "reason"],
    // @ts-expect-error
    [() => account.receiveEmail("Hi", { from: "bob" }), "`from` is not one of the options"],
    [() => account.receiveEmail({ eml: "a.eml", body: "Hi" }), "not both"],
  ];
  for (const [slip, message] of slips) await expect(slip()).rejects.toThrow(message);

  // @ts-expect-error
  (await arcade.events(MAIL))[0]?.data.subjct;
  expectTypeOf<ArcadeEvent<typeof MAIL>>().toExtend<ArcadeEvent>();
  expectTypeOf<Extract<WebhookBody, { type: typeof MAIL }>["data"]>().toEqualTypeOf<EventData[typeof MAIL]>();
});
