import styles from "./Pictogram.module.css";
import type { AgentKind } from "./kinds";

/** Events flow from the top to the bottom, as on the canvas. */
const SHAPES: Record<AgentKind, string> = {
  input: "M3 6q2.25-3 4.5 0T12 6t4.5 0T21 6M12 11v10m-4-4 4 4 4-4",
  output: "M12 3v11m-4-4 4 4 4-4M4 14v4a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-4",
  filter: "M3.5 4h17L14 12.5V20l-4-2v-5.5z",
  translate: "M3 3h7v7H3zM21 17a4 4 0 1 1-8 0 4 4 0 0 1 8 0M14 5h1a3 3 0 0 1 3 3v1.5M6 14v1a3 3 0 0 0 3 3h.5",
  enrich: "M4 5h14M4 11h8M4 17h6M18 13v8m-4-4h8",
  aggregate: "M18 7V4H6l7 8-7 8h12v-3",
  split: "M12 3v7M12 10l-7 5v6m7-11 7 5v6M2.5 18.5 5 21l2.5-2.5m9 0L19 21l2.5-2.5",
  compose: "M5 3v4l7 6 7-6V3M12 13v8m-3.5-3.5L12 21l3.5-3.5",
  pattern: "M2 13h4l3-8 5 14 3-9 1.5 3H22",
};

export function Pictogram({ kind, small }: { kind: AgentKind; small?: boolean }) {
  return (
    <span className={styles.pictogram} data-kind={kind} data-small={small || undefined} aria-hidden>
      <svg viewBox="0 0 24 24">
        <path d={SHAPES[kind]} />
      </svg>
    </span>
  );
}
