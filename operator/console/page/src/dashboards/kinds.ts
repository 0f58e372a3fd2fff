import { ChartBar, ChartLine, Gauge, Grid3x3, Hash, MapPin, Table2, type LucideIcon } from "lucide-react";
import type { Choice, Kind } from "./heading";
import { labelOf } from "./scene";

export const KINDS: Record<Kind, { label: string; icon: LucideIcon }> = {
  line: { label: "Line chart", icon: ChartLine },
  gauge: { label: "Gauge", icon: Gauge },
  value: { label: "Value", icon: Hash },
  bar: { label: "Bars", icon: ChartBar },
  heatmap: { label: "Heat map", icon: Grid3x3 },
  map: { label: "Map", icon: MapPin },
  table: { label: "Table", icon: Table2 },
};

/** A manifest may write a list of one as just that. */
export const fieldsOf = ({ field, fields, latitude, longitude }: Choice): string[] =>
  [field, fields, latitude, longitude].flat().filter((it) => it !== undefined);

/** What a widget is about. */
export function subjectOf(widget: Choice): string {
  if (widget.type === "map") return "Positions";
  return fieldsOf(widget).map(labelOf).join(", ") || "Latest events";
}
