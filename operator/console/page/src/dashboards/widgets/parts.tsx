import { ClockAlert } from "lucide-react";
import { counted, formatAgo } from "../../ui";
import type { Member } from "../board";
import type { Scene, Series } from "../scene";
import styles from "./widgets.module.css";

export function Swatch({ colour }: { colour: string }) {
  return <span className={styles.swatch} style={{ background: `var(${colour})` }} />;
}

export function StaleMark() {
  return <ClockAlert className={styles.staleMark} size={14} role="img" aria-label="silent" />;
}

export function MemberName({ member }: { member: Series }) {
  return (
    <span className={styles.member}>
      <Swatch colour={member.colour} />
      <span title={member.name}>{member.name}</span>
      {member.isStale && <StaleMark />}
    </span>
  );
}

/** How old a value is, once that is unusual. */
export function Age({ member, scene }: { member: Member; scene: Scene }) {
  return <span className={styles.age}>{member.isStale && formatAgo(member.latest.time, scene.now)}</span>;
}

export function OnlySome({ shown, scene }: { shown: number; scene: Scene }) {
  if (shown >= scene.members.length) return null;
  return (
    <p className={styles.footnote}>
      The first {shown} of {counted(scene.members.length, "member")}. Pick others above.
    </p>
  );
}
