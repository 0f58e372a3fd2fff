import { Table, type Column } from "../../ui";
import type { Field } from "../heading";
import { extentOf, type Extent } from "../history";
import { fieldOf, isFleet, labelOf, withUnit, type Scene, type Series, type WidgetProps } from "../scene";
import { MemberName } from "./parts";
import styles from "./widgets.module.css";

interface Entry {
  member: Series;
  field: Field;
  extent?: Extent;
}

const MOST_SPOKEN = 8;

function entries(scene: Scene, members: Series[], fields: Field[]): Entry[] {
  return members.flatMap((member) =>
    fields.map((field) => ({ member, field, extent: extentOf(member.stretches, field.name, scene.from) })),
  );
}

/** What a chart shows, for those who cannot see it. */
export function describe(kind: string, scene: Scene, fields: Field[]): string {
  const sentences = entries(scene, scene.members.slice(0, MOST_SPOKEN), fields).map(({ member, field, extent }) => {
    const range = extent ? `, between ${withUnit(extent.low, field)} and ${withUnit(extent.high, field)}` : "";
    const subject = labelOf(field.name) + (member.name && ` of ${member.name}`);
    const latest = withUnit(member.latest.values.get(field.name), field);
    return `${subject} ${member.isStale ? "was last" : "is"} ${latest}${range}.`;
  });
  return [`${kind}.`, ...sentences].join(" ");
}

/** The same as a table, for all members. */
export function Summary({ widget, scene, label }: WidgetProps & { label: string }) {
  const names = widget.fields ?? [widget.field ?? widget.latitude, widget.longitude].filter((it) => it !== undefined);
  const fields = names.map((name) => fieldOf(scene, name));
  const number = (id: string, value: (entry: Entry) => Parameters<typeof withUnit>[0]): Column<Entry> => ({
    id,
    header: id,
    align: "end",
    cell: (entry) => withUnit(value(entry), entry.field),
  });
  const member: Column<Entry> = {
    id: "member",
    header: scene.heading.key.map(labelOf).join(" / "),
    cell: (it) => <MemberName member={it.member} />,
  };
  const columns = [
    ...(isFleet(scene) ? [member] : []),
    { id: "field", header: "Field", cell: (it: Entry) => labelOf(it.field.name) },
    number("Latest", (it) => it.member.latest.values.get(it.field.name)),
    number("Lowest", (it) => it.extent?.low),
    number("Highest", (it) => it.extent?.high),
  ];
  const rows = entries(scene, scene.members, fields);
  return <Table dense className={styles.rows} label={label} rows={rows} rowKey={(_, at) => at} columns={columns} />;
}
