import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { connection } from "./connection";
import { follow, type Live } from "./live";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.unstubAllGlobals().useRealTimers());

/** Follows a server that gives these answers in turn. */
async function heardFrom(...answers: (Response | Error)[]) {
  vi.stubGlobal("fetch", async () => {
    const answer = answers.shift();
    if (answer instanceof Error) throw answer;
    return answer;
  });
  const data: unknown[] = [];
  const states: Live[] = [];
  const onData = (value: unknown, event: string) => data.push([event, value]);
  let isOver = false;
  void follow("/events", new AbortController().signal, onData, (live) => states.push(live)).then(() => (isOver = true));
  while (!isOver) await vi.advanceTimersByTimeAsync(1000);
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

test("a connection that falls silent is made anew, but not while the server keeps it alive", async () => {
  const body = new ReadableStream<Uint8Array>({
    start(stream) {
      const send = (text: string, second: number) =>
        setTimeout(() => stream.enqueue(new TextEncoder().encode(text)), 1000 * second);
      [15, 30, 45, 60].forEach((second) => send(":\n\n", second));
      send("data: 1\n\n", 75);
    },
  });
  const heard = await heardFrom(new Response(body), new Response("event: end\ndata: null\n\n"));
  expect(heard.data).toEqual([["message", 1]]);
  expect(heard.states).toEqual(["open", "connecting", "open", "ended"]);
});
