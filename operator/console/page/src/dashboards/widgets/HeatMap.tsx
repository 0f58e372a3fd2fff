import { formatTime, token, useTheme } from "../../ui";
import { fieldOf, scaleOf, withUnit, type WidgetProps } from "../scene";
import { Chart, look, plain } from "./Chart";
import { OnlySome } from "./parts";
import { describe } from "./Summary";

const COLUMNS = 60;
const MOST_ROWS = 24;
const DAY_MS = 86_400_000;
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DATE = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

type Cell = [column: number, row: number, value: number];

/** A row for each member and a column for each stretch of time, coloured by its highest value. */
export function HeatMap({ widget, scene }: WidgetProps) {
  useTheme();
  const field = fieldOf(scene, widget.field);
  const members = scene.members.slice(0, MOST_ROWS);

  const option = () => {
    const { base, axis, label, tooltip } = look();
    // Whole stretches, no more columns than a member has events, and edges that stay put while time moves.
    const events = Math.max(2, ...members.map((it) => it.stretches.filter(({ last }) => last >= scene.from).length));
    const stretches = (scene.to - scene.from) / Math.min(COLUMNS, events - 1) / scene.heading.width;
    const width = scene.heading.width * Math.max(1, Math.ceil(stretches));
    const first = Math.floor(scene.from / width);
    const times = Array.from({ length: Math.floor(scene.to / width) - first + 1 }, (_, at) => (first + at) * width);
    const cells = members.flatMap((member, row) => {
      const highest = new Map<number, number>();
      for (const { start, extents } of member.stretches) {
        const [column, high] = [Math.floor(start / width) - first, extents.get(field.name)?.high];
        if (column >= 0 && high !== undefined) highest.set(column, Math.max(high, highest.get(column) ?? high));
      }
      return [...highest].map(([column, value]): Cell => [column, row, value]);
    });
    const values = cells.map((cell) => cell[2]);
    const seen = { min: Math.min(...values), max: Math.max(...values) };
    const range = field.type === "boolean" ? { min: 0, max: 1 } : { ...(values.length ? seen : {}), ...field.range };
    const [min, max] = scaleOf(widget, { ...field, range }, values, members[0]);
    const axisTime = scene.to - scene.from > DAY_MS ? DATE : CLOCK;
    const category = { ...axis, type: "category", axisLine: { show: false }, splitLine: { show: false } };
    return {
      ...base,
      grid: { left: 4, right: 12, top: 32, bottom: 4 },
      tooltip: {
        ...tooltip,
        formatter: ({ value: [column, row, value] }: { value: Cell }) =>
          `${formatTime(times[column] ?? "")}\n${plain(members[row]?.name ?? "")} up to ${withUnit(value, field)}`,
      },
      xAxis: {
        ...category,
        data: times.map((it) => axisTime.format(it)),
        axisLabel: { ...label, alignMinLabel: "left", alignMaxLabel: "right" },
      },
      yAxis: {
        ...category,
        inverse: true,
        data: members.map((it) => it.name),
        axisLabel: { ...label, width: 110, overflow: "truncate" },
      },
      visualMap: {
        type: "continuous",
        min,
        max,
        range: [min, max],
        orient: "horizontal",
        right: 8,
        top: 0,
        itemWidth: 8,
        itemHeight: 110,
        hoverLink: false,
        text: [withUnit(max, field), withUnit(min, field)],
        textStyle: label,
        inRange: { color: ["--accent-soft", "--chart-1", "--text"].map(token) },
      },
      series: [
        {
          id: "cells",
          type: "heatmap",
          data: cells,
          progressive: 0,
          itemStyle: { borderColor: token("--surface"), borderWidth: 1 },
          emphasis: { disabled: true },
        },
      ],
    };
  };

  return (
    <>
      <Chart label={describe("Heat map", scene, [field])} option={option} />
      <OnlySome shown={members.length} scene={scene} />
    </>
  );
}
