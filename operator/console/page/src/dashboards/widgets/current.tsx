/** The widgets that show what is the case now. They are text and simple shapes, which need no chart library. */

import { formatTime, Table, type Column } from "../../ui";
import type { Row } from "../board";
import { fieldOf, figure, isFleet, labelOf, numberOf, scaleOf, share, withUnit } from "../scene";
import type { Scene, Series, WidgetProps } from "../scene";
import { Age, MemberName, OnlySome } from "./parts";
import styles from "./widgets.module.css";

const MOST_GAUGES = 6;
const MOST_VALUES = 12;
const MOST_ROWS = 200;
const ARC = "M 15.4 70 A 40 40 0 1 1 84.6 70";

const numbers = (scene: Scene, field?: string) => scene.members.flatMap((it) => numberOf(it, field) ?? []);

export function Gauges({ widget, scene }: WidgetProps) {
  const field = fieldOf(scene, widget.field);
  const members = scene.members.slice(0, MOST_GAUGES);
  const values = numbers(scene, field.name);
  return (
    <>
      <ul className={styles.tiles}>
        {members.map((member) => {
          const value = numberOf(member, field.name);
          const scale = scaleOf(widget, field, values, member);
          const text = figure(value, field);
          const isOff = value !== undefined && (value < scale[0] || value > scale[1]);
          const words = `${withUnit(value, field)}, on a scale from ${figure(scale[0], field)} to ${withUnit(scale[1], field)}`;
          return (
            <li key={member.id} className={styles.gauge} data-stale={member.isStale}>
              <svg viewBox="0 0 100 86" role="img" aria-label={words}>
                <path d={ARC} stroke="var(--surface-2)" />
                {value !== undefined && (
                  <path
                    d={ARC}
                    pathLength={1}
                    stroke={`var(${member.isStale ? "--border-strong" : isOff ? "--bad" : member.colour})`}
                    strokeDasharray={`${share(value, scale)} 2`}
                  />
                )}
                <text x="50" y="53" className={styles.reading} fontSize={Math.min(17, 100 / text.length)}>
                  {text}
                </text>
                <text x="50" y="66" fontSize="9">
                  {field.unit}
                </text>
                {scale.map((end, place) => (
                  <text key={place} x={place ? 82 : 18} y="84" fontSize="7.5">
                    {figure(end, field)}
                  </text>
                ))}
              </svg>
              {isFleet(scene) && <MemberName member={member} />}
              <Age member={member} scene={scene} />
            </li>
          );
        })}
      </ul>
      <OnlySome shown={members.length} scene={scene} />
    </>
  );
}

export function Values({ widget, scene }: WidgetProps) {
  const field = fieldOf(scene, widget.field);
  const members = scene.members.slice(0, MOST_VALUES);
  return (
    <>
      <ul className={styles.tiles}>
        {members.map((member) => {
          const value = member.latest.values.get(field.name);
          return (
            <li key={member.id} className={styles.value} data-stale={member.isStale} data-type={field.type}>
              <span>
                <strong>{figure(value, field)}</strong> {typeof value === "number" && field.unit}
              </span>
              {isFleet(scene) && <MemberName member={member} />}
              <Age member={member} scene={scene} />
            </li>
          );
        })}
      </ul>
      <OnlySome shown={members.length} scene={scene} />
    </>
  );
}

/** A fleet's members, each with its newest event; without members, the newest events. */
function rowsOf(scene: Scene): { member: Series; row: Row }[] {
  const members = scene.members.slice(0, MOST_ROWS);
  return members.flatMap((member) => member.recent.toReversed().map((row) => ({ member, row })));
}

export function Bars({ widget, scene, label }: WidgetProps & { label: string }) {
  const field = fieldOf(scene, widget.field);
  const rows = rowsOf(scene).map((it) => ({ ...it, value: numberOf({ ...it.member, latest: it.row }, field.name) }));
  const values = rows.flatMap((it) => it.value ?? []);
  const scale = scaleOf(widget, field, values, scene.members[0]);
  const zero = share(0, scale);
  return (
    <>
      <div className={styles.bars} tabIndex={0} role="group" aria-label={label}>
        <ul>
          {rows.map(({ member, row, value }, place) => {
            const end = value === undefined ? zero : share(value, scale);
            const background = `var(${member.isStale ? "--border-strong" : member.colour})`;
            return (
              <li key={place} data-stale={member.isStale}>
                {isFleet(scene) ? <MemberName member={member} /> : <span>{formatTime(row.time)}</span>}
                <span className={styles.track}>
                  <span
                    style={{
                      background,
                      left: `${100 * Math.min(zero, end)}%`,
                      width: `${100 * Math.abs(end - zero)}%`,
                    }}
                  />
                </span>
                <span className={styles.amount}>{withUnit(value, field)}</span>
              </li>
            );
          })}
          <li className={styles.ends}>
            <span>
              <span>{figure(scale[0], field)}</span> <span className="visually-hidden">to</span>{" "}
              <span>{withUnit(scale[1], field)}</span>
            </span>
          </li>
        </ul>
      </div>
      <OnlySome shown={MOST_ROWS} scene={scene} />
    </>
  );
}

export function Rows({ widget, scene, label }: WidgetProps & { label: string }) {
  type Entry = ReturnType<typeof rowsOf>[number];
  const rows = rowsOf(scene);
  // The first column is the events' time already.
  const isTime = (name: string) => rows.every(({ row }) => row.values.get(name) === row.time);
  const names = widget.fields ?? scene.heading.fields.map((it) => it.name).filter((name) => !isTime(name));
  const member: Column<Entry> = {
    id: "member",
    header: scene.heading.key.map(labelOf).join(" / "),
    cell: (it) => <MemberName member={it.member} />,
  };
  const columns: Column<Entry>[] = [
    ...(isFleet(scene) ? [member] : []),
    { id: "time", header: "Time", cell: (it) => formatTime(it.row.time) },
    ...names.map((name, place): Column<Entry> => {
      const field = fieldOf(scene, name);
      return {
        id: String(place),
        header: labelOf(name) + (field.unit ? ` (${field.unit})` : ""),
        align: field.type === "float" || field.type === "integer" ? "end" : "start",
        cell: (it) => figure(it.row.values.get(name), field),
      };
    }),
  ];
  return (
    <>
      <Table dense className={styles.rows} label={label} rows={rows} rowKey={(_, at) => at} columns={columns} />
      <OnlySome shown={MOST_ROWS} scene={scene} />
    </>
  );
}
