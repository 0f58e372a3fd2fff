import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useEffectEvent, useState } from "react";
import { Problem, request } from "./http";

export interface Live {
  state: "connecting" | "open" | "ended" | "failed";
  /** Why it failed, or why it is connecting again. */
  problem?: Problem;
}

const CONNECTING: Live = { state: "connecting" };
const LONGEST_PAUSE_MS = 10_000;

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
      const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
      for (let read = await reader.read(); !read.done && !signal.aborted; read = await reader.read()) {
        const { event = "message", data } = read.value;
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

export function useLive<T>(url: string | undefined, onData: (data: T, event: string) => void): Live {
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
