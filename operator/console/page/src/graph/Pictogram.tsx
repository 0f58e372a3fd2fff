import styles from "./Pictogram.module.css";
import type { AgentKind } from "./kinds";
// `penstock draw` has this file compiled in. Events flow from the top to the bottom, as on the canvas.
import shapes from "./pictograms.json";

export function Pictogram({ kind, small }: { kind: AgentKind; small?: boolean }) {
  return (
    <span className={styles.pictogram} data-kind={kind} data-small={small || undefined} aria-hidden>
      <svg viewBox="0 0 24 24">
        <path d={shapes[kind]} />
      </svg>
    </span>
  );
}
