import { ToggleButton, ToggleButtonGroup } from "react-aria-components";
import { Button, SearchField } from "../ui";
import type { Member } from "./board";
import styles from "./dashboards.module.css";
import { colourAt, COLOURS, type Series } from "./scene";
import { StaleMark, Swatch } from "./widgets/parts";

export interface Pick {
  ids: ReadonlySet<string | number>;
  search: string;
}

export const ALL: Pick = { ids: new Set(), search: "" };
const MOST_CHIPS = 24;

const isFound = (member: Member, { search }: Pick) => member.name.toLowerCase().includes(search.trim().toLowerCase());

/** The members that were picked, or else those found. While there are colours for all, each keeps its own. */
export function picked(members: Member[], pick: Pick): Series[] {
  const chosen = members.filter((it) => pick.ids.has(it.id));
  const shown = chosen.length ? chosen : members.filter((it) => isFound(it, pick));
  return shown.map((it, place) => ({
    ...it,
    colour: colourAt(members.length > COLOURS ? place : members.indexOf(it)),
  }));
}

interface Props {
  label: string;
  members: Member[];
  shown: Series[];
  pick: Pick;
  onChange: (pick: Pick) => void;
}

/** The legend of all widgets, which also picks members. */
export function Members({ label, members, shown, pick, onChange }: Props) {
  const listed = members.filter((it) => pick.ids.has(it.id) || isFound(it, pick));
  const chips = listed.filter((it, place) => place < MOST_CHIPS || pick.ids.has(it.id));
  return (
    <div className={styles.members}>
      {(members.length > COLOURS || pick.search) && (
        <SearchField label="Find a member" value={pick.search} onChange={(search) => onChange({ ...pick, search })} />
      )}
      <ToggleButtonGroup
        className={styles.chips}
        aria-label={`${label}: show only`}
        selectionMode="multiple"
        selectedKeys={pick.ids}
        onSelectionChange={(ids) => onChange({ ...pick, ids })}
      >
        {chips.map(({ id, name, isStale }) => (
          <ToggleButton key={id} id={id} className={styles.chip}>
            <Swatch colour={shown.find((it) => it.id === id)?.colour ?? "--border-strong"} />
            <span>{name || "(empty)"}</span>
            {isStale && <StaleMark />}
          </ToggleButton>
        ))}
        {listed.length > chips.length && <span className="muted">and {listed.length - chips.length} more</span>}
      </ToggleButtonGroup>
      {(pick.ids.size > 0 || pick.search) && (
        <Button size="small" variant="quiet" onPress={() => onChange(ALL)}>
          Show all
        </Button>
      )}
    </div>
  );
}
