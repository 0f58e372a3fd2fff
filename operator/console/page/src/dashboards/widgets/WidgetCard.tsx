import { ClockAlert, Table2 } from "lucide-react";
import { useState } from "react";
import { Badge, Card, formatAgo, IconButton } from "../../ui";
import { fieldsOf, KINDS, subjectOf } from "../kinds";
import { fieldOf, type WidgetProps } from "../scene";
import { Bars, Gauges, Rows, Values } from "./current";
import { HeatMap } from "./HeatMap";
import { Line } from "./Line";
import { MapView } from "./MapView";
import { Summary } from "./Summary";
import styles from "./widgets.module.css";

const BODIES = { line: Line, gauge: Gauges, value: Values, table: Rows, bar: Bars, map: MapView, heatmap: HeatMap };

export function WidgetCard({ widget, scene }: WidgetProps) {
  const [asTable, setAsTable] = useState(false);
  const title = widget.title || subjectOf(widget);
  const isPicture = ["line", "heatmap", "map"].includes(widget.type);
  const Body = asTable ? Summary : BODIES[widget.type];
  const kind = KINDS[widget.type];
  const [only, other] = fieldsOf(widget);
  const meaning = !other && fieldOf(scene, only).description;
  const newest = Math.max(...scene.members.map((it) => it.latest.time));
  const actions = (
    <>
      {scene.members.every((it) => it.isStale) && (
        <Badge tone="warning" icon={ClockAlert}>
          Last event {formatAgo(newest, scene.now)}
        </Badge>
      )}
      {isPicture && (
        <IconButton
          size="small"
          icon={asTable ? kind.icon : Table2}
          label={`Show as ${asTable ? kind.label.toLowerCase() : "table"}`}
          onPress={() => setAsTable(!asTable)}
        />
      )}
    </>
  );
  return (
    <div className={styles.widget} data-widget={widget.type}>
      <Card
        flush
        title={
          <>
            {title} {meaning && <span className={styles.meaning}>{meaning}</span>}
          </>
        }
        actions={actions}
      >
        <div className={styles.body}>
          <Body widget={widget} scene={scene} label={`${title}, ${kind.label.toLowerCase()}`} />
        </div>
      </Card>
    </div>
  );
}
