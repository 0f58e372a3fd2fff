import { formatNumber } from "../../ui";
import type { Column } from "../api";
import styles from "./stream.module.css";

/** What the sample has for one field. */
export function Glimpse({ column: { examples, missing, min, max, curve } }: { column: Column }) {
  const varies = min !== null && max !== null && min < max;
  const point = (value: number, at: number) => `${at},${varies ? 1 - (value - min) / (max - min) : 0}`;
  return (
    <div className={styles.glimpse}>
      {varies && curve.length > 2 && (
        <svg aria-hidden viewBox={`0 0 ${curve.length - 1} 1`} preserveAspectRatio="none">
          <polyline points={curve.map(point).join(" ")} />
        </svg>
      )}
      <span className="visually-hidden">In the sample:</span>
      {examples.map((example, at) => (
        <samp key={at}>{example}</samp>
      ))}
      {varies && (
        <span>
          from {formatNumber(min)} to {formatNumber(max)}
        </span>
      )}
      {missing > 0 && <span>{examples.length > 0 ? `empty in ${formatNumber(missing)}` : "always empty"}</span>}
    </div>
  );
}
