/** Which messages were read. Only this browser knows, since the server stores nothing. */

import { useMemo } from "react";
import { useGet, useNamespace, useSession } from "../api";
import { createStore, useStore } from "../store";
import { Inbox, sourceOf, type Message, type News } from "./inbox";

/** For each step, the ids of its messages that were read. */
type Marks = Map<string, Set<string>>;

/** As many as a step can hold. */
const MOST_MARKS = 5000;
const ASK_EVERY_MS = 20_000;

/** What was last written, which is all there is where storage is full or forbidden. */
const written = createStore(new Map<string, string | null>());
addEventListener("storage", () => written.set(new Map()));

/** While the inbox is open, its messages. */
export const openInbox = createStore<Message[] | undefined>(undefined);

function load(key: string, fresh: Map<string, string | null>): Marks {
  try {
    const entries = JSON.parse(fresh.get(key) ?? localStorage.getItem(key) ?? "[]") as [string, string[]][];
    return new Map(entries.map(([source, ids]) => [source, new Set(ids)]));
  } catch {
    return new Map();
  }
}

export function useMarks() {
  const { place, user } = useSession();
  const key = `penstock.v1.read.${JSON.stringify([place, user ?? "", useNamespace()])}`;
  const fresh = useStore(written);
  const marks = useMemo(() => load(key, fresh), [key, fresh]);
  const isRead = (message: Message) => marks.get(sourceOf(message))?.has(message.id) ?? false;
  const mark = (messages: Message[], read: boolean) => {
    const next = load(key, written.get());
    // The oldest first, so that those are the marks to go.
    for (const message of messages.toReversed()) {
      const ids = next.get(sourceOf(message)) ?? new Set();
      next.set(sourceOf(message), ids);
      if (read) ids.add(message.id);
      else ids.delete(message.id);
    }
    const text = JSON.stringify([...next].map(([source, ids]) => [source, [...ids].slice(-MOST_MARKS)]));
    written.set(new Map([[key, text]]));
    try {
      localStorage.setItem(key, text);
    } catch {
      // The marks then last until the page is closed.
    }
  };
  return { isRead, mark };
}

/** For the navigation. It asks now and then, since a connection of its own in each tab would use up the browser's six. */
export function useUnread(): { count: number; isCritical: boolean } {
  const live = useStore(openInbox);
  const { data } = useGet<News[]>("inbox", { enabled: !live, refetchInterval: ASK_EVERY_MS });
  const recent = useMemo(() => {
    const inbox = new Inbox();
    data?.forEach((news) => inbox.take(news));
    return inbox.snapshot().messages;
  }, [data]);
  const { isRead } = useMarks();
  const unread = (live ?? recent).filter((it) => !isRead(it));
  return { count: unread.length, isCritical: unread.some((it) => it.severity === "critical") };
}
