import { formatNumber, formatTime, token, useTheme } from "../../ui";
import { points, type Point } from "../history";
import { colourAt, COLOURS, fieldOf, figure, isFleet, labelOf, withUnit, type WidgetProps } from "../scene";
import { Chart, look, plain } from "./Chart";
import { OnlySome } from "./parts";
import { describe } from "./Summary";
import styles from "./widgets.module.css";

/** In a fleet, the colour tells the member and the dashes tell the field. */
const DASHES = [[], [6, 4], [2, 3], [10, 3, 2, 3]];
const FEW_POINTS = 40;

interface Hovered {
  seriesIndex: number;
  marker: string;
  value: Point;
}

export function Line({ widget, scene }: WidgetProps) {
  useTheme();
  const fields = (widget.fields ?? []).map((name) => fieldOf(scene, name));
  const members = scene.members.slice(0, COLOURS);
  const axisOf = (field: (typeof fields)[number]) => (field.type === "boolean" ? "yes or no" : (field.unit ?? ""));
  const axes = fields.filter((field, place) => fields.findIndex((it) => axisOf(it) === axisOf(field)) === place);
  const dashes = (place: number) => (isFleet(scene) ? DASHES[place % DASHES.length] : []);
  const lines = members.flatMap((member) => fields.map((field, place) => ({ member, field, place })));

  const option = () => {
    const { base, axis, label, tooltip } = look();
    const tell = ({ seriesIndex, marker, value }: Hovered) => {
      const line = lines[seriesIndex];
      if (!line) return "";
      const name = [line.member.name, (fields.length > 1 || !line.member.name) && labelOf(line.field.name)];
      return marker + plain(`${name.filter(Boolean).join(", ")}: ${withUnit(value[1], line.field)}`);
    };
    return {
      ...base,
      grid: { left: 4, right: 12 + 48 * Math.max(0, axes.length - 2), top: 28, bottom: 4 },
      tooltip: {
        ...tooltip,
        trigger: "axis",
        formatter: (all: Hovered[]) => [formatTime(all[0]?.value[0] ?? ""), ...all.map(tell)].join("\n"),
      },
      xAxis: { ...axis, type: "time", min: scene.from, max: scene.to, axisLabel: label, splitLine: { show: false } },
      yAxis: axes.map((field, place) => ({
        ...axis,
        type: "value",
        name: field.unit ?? "",
        nameTextStyle: { ...label, align: place ? "left" : "right", padding: [0, 8] },
        position: place ? "right" : "left",
        offset: 48 * Math.max(0, place - 1),
        splitNumber: 4,
        splitLine: { ...axis.splitLine, show: place === 0 },
        ...(field.type === "boolean"
          ? { min: 0, max: 1, interval: 1, axisLabel: { ...label, formatter: (it: number) => figure(it, field) } }
          : { scale: true, axisLabel: { ...label, formatter: (it: number) => tick(it) } }),
      })),
      series: lines.map(({ member, field, place }) => {
        const data = points(member.stretches, field.name, scene.from);
        const pattern = dashes(place);
        return {
          id: `${member.id} ${place}`,
          type: "line",
          data,
          color: token(isFleet(scene) ? member.colour : colourAt(place)),
          yAxisIndex: axes.findIndex((it) => axisOf(it) === axisOf(field)),
          step: field.type === "boolean" && "end",
          showSymbol: data.length < FEW_POINTS,
          symbol: "circle",
          symbolSize: 5,
          lineStyle: { width: 1.6, type: pattern?.length ? pattern : "solid", opacity: member.isStale ? 0.5 : 1 },
          emphasis: { disabled: true },
          silent: true,
        };
      }),
    };
  };

  return (
    <>
      <Chart label={describe("Line chart", scene, fields)} option={option} />
      {fields.length > 1 && (
        <ul className={styles.legend}>
          {fields.map((field, place) => (
            <li key={place}>
              <svg width="22" height="4" aria-hidden>
                <path
                  d="M0 2H22"
                  stroke={`var(${isFleet(scene) ? "--text" : colourAt(place)})`}
                  strokeWidth="2"
                  strokeDasharray={dashes(place)?.join(" ")}
                />
              </svg>
              {labelOf(field.name)} {field.unit && `(${field.unit})`}
            </li>
          ))}
        </ul>
      )}
      <OnlySome shown={members.length} scene={scene} />
    </>
  );
}

/** With all its digits, since the ticks of a narrow axis would be rounded to the same. */
function tick(value: number): string {
  return Math.abs(value) < 1e-6 || Math.abs(value) >= 1e15 ? formatNumber(value) : ticks.format(value);
}

const ticks = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });
