import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { Problem, request } from "./http";

export interface Live {
  state: "connecting" | "open" | "ended" | "failed";
  /** Why it failed, or why it is connecting again. */
  problem?: Problem;
}

const CONNECTING: Live = { state: "connecting" };
const LONGEST_PAUSE_MS = 10_000;
/** The server says something every 15 s. A connection that sleep or a router has broken only falls silent. */
const LONGEST_SILENCE_MS = 45_000;

/** The messages of an answer. It fails once the server has been silent for too long. */
async function* messagesOf(body: NonNullable<Response["body"]>) {
  const silence = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const listen = () => {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), LONGEST_SILENCE_MS);
  };
  const text = body.pipeThrough(new TextDecoderStream(), { signal: silence.signal });
  const reader = text.pipeThrough(new EventSourceParserStream({ onComment: listen })).getReader();
  try {
    for (;;) {
      listen();
      const { done, value } = await reader.read();
      if (done) return;
      yield value;
    }
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Reads Server-Sent Events until the server sends `end` or `problem`, or refuses, and connects again when cut off.
 * The browser's EventSource would not tell why a request was refused.
 */
export async function follow<T>(
  url: string,
  signal: AbortSignal,
  onData: (data: T, event: string) => void,
  onState: (live: Live) => void,
) {
  for (let pause = 500; !signal.aborted; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      const { body } = await request(url, { signal });
      if (!body) return onState({ state: "ended" });
      onState({ state: "open" });
      for await (const { event = "message", data } of messagesOf(body)) {
        if (signal.aborted) return;
        if (event === "end") return onState({ state: "ended" });
        if (event === "problem") return onState({ state: "failed", problem: new Problem(500, JSON.parse(data)) });
        onData(JSON.parse(data) as T, event);
        pause = 500;
      }
      if (!signal.aborted) onState(CONNECTING);
    } catch (error) {
      if (signal.aborted) return;
      const problem = error instanceof Problem ? error : undefined;
      if (problem?.isFinal && problem.status !== 401) return onState({ state: "failed", problem });
      onState({ state: "connecting", problem });
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

function onVisibilityChange(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** A hidden tab hangs up: over HTTP/1.1 all tabs share six connections, and a seventh request would wait for ever. */
export function useLive<T>(wanted: string | undefined, onData: (data: T, event: string) => void): Live {
  const url = useSyncExternalStore(onVisibilityChange, () => document.hidden) ? undefined : wanted;
  const [last, setLast] = useState<{ url: string; live: Live }>();
  const receive = useEffectEvent(onData);
  useEffect(() => {
    if (!url) return;
    const stop = new AbortController();
    void follow<T>(
      url,
      stop.signal,
      (data, event) => receive(data, event),
      (live) => setLast({ url, live }),
    ).finally(() => stop.abort());
    return () => {
      stop.abort();
      setLast(undefined);
    };
  }, [url]);
  return last && last.url === url ? last.live : CONNECTING;
}
