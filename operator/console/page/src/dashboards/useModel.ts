import { useEffect, useState } from "react";
import { useLive } from "../api";

interface Model<Message, Snapshot> {
  take(message: Message): void;
  snapshot(): Snapshot;
}

const PERIOD_MS = 200;
/** Ages are shown, so even silence changes what is drawn. */
const QUIET_MS = 1000;
/** A slow browser waits this many times its longest frame, so that drawing takes only a part of its time. */
const REST = 8;

/**
 * Feeds a model from the server, and renders it at a steady pace, however many messages come.
 * A page that is hidden or busy draws less often.
 */
export function useModel<Message, Snapshot>(url: string, create: () => Model<Message, Snapshot>, isPaused = false) {
  const [feed] = useState(() => ({ model: create(), changed: false }));
  const [snapshot, setSnapshot] = useState(() => feed.model.snapshot());
  const live = useLive<Message>(url, (message) => {
    feed.model.take(message);
    feed.changed = true;
  });
  useEffect(() => {
    if (isPaused) return;
    let [last, before, longest] = [0, performance.now(), 0];
    let frame = requestAnimationFrame(function draw(now) {
      [before, longest] = [now, Math.max(longest, now - before)];
      if (now - last >= QUIET_MS || (feed.changed && now - last >= Math.max(PERIOD_MS, REST * longest))) {
        [last, longest, feed.changed] = [now, 0, false];
        setSnapshot(feed.model.snapshot());
      }
      frame = requestAnimationFrame(draw);
    });
    return () => cancelAnimationFrame(frame);
  }, [feed, isPaused]);
  return { snapshot, live };
}
