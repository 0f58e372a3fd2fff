import clsx from "clsx";
import { CircleAlert, CircleCheck, CircleDashed, CircleMinus, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { healthOf, type Tone } from "../api";
import styles from "./notes.module.css";

export type { Tone };

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  className?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, title, className, children }: Props) {
  return (
    <span className={clsx(styles.badge, styles.toned, className)} data-tone={tone} title={title}>
      {Icon && <Icon size={13} />}
      {children}
    </span>
  );
}

/** Each tone has a shape, for those who cannot tell the colours apart. */
export const TONE_ICONS: Record<Tone, LucideIcon> = {
  neutral: CircleMinus,
  good: CircleCheck,
  warning: TriangleAlert,
  bad: CircleAlert,
  info: CircleDashed,
  accent: CircleDashed,
};

export function HealthBadge({ resource }: { resource: Parameters<typeof healthOf>[0] }) {
  const { tone, label, message } = healthOf(resource);
  return (
    <Badge tone={tone} icon={TONE_ICONS[tone]} title={message}>
      {label}
    </Badge>
  );
}
