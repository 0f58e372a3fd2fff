import { EdgeLabelRenderer, getSmoothStepPath, type Edge, type EdgeProps } from "@xyflow/react";
import { memo } from "react";

import styles from "./Graph.module.css";
import type { Point } from "./layout";

export type LinkEdge = Edge<{
  name: string;
  label?: string;
  route?: Point[];
  /** Another link ends at the same input. */
  isMerging: boolean;
  isSelected: boolean;
  isCurrent: boolean;
  isFlowing: boolean;
}>;

function rounded(route: Point[]): string {
  const towards = (from: Point, to: Point) => {
    const share = Math.min(0.5, 10 / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const parts = route.map((point, at) => {
    const [before, after] = [route[at - 1], route[at + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x} ${point.y}`;
    return `L${towards(point, before)}Q${point.x} ${point.y} ${towards(point, after)}`;
  });
  return parts.join("");
}

export const LinkLine = memo(function LinkLine({ id, data, ...ends }: EdgeProps<LinkEdge>) {
  if (!data) return null;
  const { sourceX, sourceY, targetX, targetY } = ends;
  const path = data.route ? rounded(data.route) : getSmoothStepPath({ sourceX, sourceY, targetX, targetY })[0];
  // The label goes on the last stretch that this link does not share with others.
  const [before, corner] = data.route && data.route.length > 3 ? data.route.slice(-3) : [];
  const x = data.isMerging ? (before?.x ?? sourceX) : targetX;
  const transform = `translate(-50%, -50%) translate(${x}px, ${Math.min(corner?.y ?? Infinity, targetY - 24)}px)`;
  return (
    <g data-link={id} className={styles.link} data-selected={data.isSelected} data-flowing={data.isFlowing}>
      <path d={path} className={styles.grip} />
      <path d={path} className={styles.line} />
      <path d={`M${targetX - 4} ${targetY - 15}l4 5 4-5`} className={styles.arrow} />
      <EdgeLabelRenderer>
        <button
          type="button"
          className={`${styles.label} nopan`}
          style={{ transform }}
          data-link={id}
          data-face
          tabIndex={data.isCurrent ? 0 : -1}
          aria-label={[data.name, data.label].filter(Boolean).join(", ")}
          aria-pressed={data.isSelected}
        >
          {data.label}
        </button>
      </EdgeLabelRenderer>
    </g>
  );
});
