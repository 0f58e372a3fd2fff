import { afterEach, expect, test, vi } from "vitest";
import { connection } from "./connection";
import { follow, type Live } from "./live";

afterEach(() => vi.unstubAllGlobals());

/** Follows a server that gives these answers in turn, with no pause between them. */
async function heardFrom(...answers: (Response | Error)[]) {
  vi.stubGlobal("setTimeout", queueMicrotask);
  vi.stubGlobal("fetch", async () => {
    const answer = answers.shift();
    if (answer instanceof Error) throw answer;
    return answer;
  });
  const data: unknown[] = [];
  const states: Live[] = [];
  const onData = (value: unknown, event: string) => data.push([event, value]);
  await follow("/events", new AbortController().signal, onData, (live) => states.push(live));
  return { data, states: states.map((it) => it.state), problem: states.at(-1)?.problem };
}

test("a stream that is cut goes on, until the server ends it", async () => {
  const heard = await heardFrom(
    new Response("data: 1\n\n: still here\n\n"),
    new TypeError("Failed to fetch"),
    new Response("event: skipped\ndata: 2\n\nevent: end\ndata: null\n\ndata: 3\n\n"),
  );
  expect(heard.data).toEqual([
    ["message", 1],
    ["skipped", 2],
  ]);
  expect(heard.states).toEqual(["open", "connecting", "connecting", "open", "ended"]);
  expect(connection.get()).toBe("open");
});

test("a refusal is final, and keeps the server's words", async () => {
  const heard = await heardFrom(Response.json({ message: "you may not", help: "ask for the role" }, { status: 403 }));
  expect(heard.states).toEqual(["failed"]);
  expect(heard.problem).toMatchObject({ status: 403, message: "you may not", help: "ask for the role" });
});

test("a proxy's error page is waited out", async () => {
  const heard = await heardFrom(
    new Response("<h1>Bad gateway</h1>", { status: 502 }),
    new Response('event: problem\ndata: {"message": "the pipeline is gone"}\n\n'),
  );
  expect(heard.states).toEqual(["connecting", "open", "failed"]);
  expect(heard.problem?.message).toBe("the pipeline is gone");
});
