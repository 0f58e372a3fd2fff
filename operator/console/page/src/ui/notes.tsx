import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import { Info, LoaderCircle, RotateCw, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Problem, type Diagnostic, type Tone } from "../api";
import { TONE_ICONS } from "./Badge";
import { Button } from "./Button";
import buttons from "./Button.module.css";
import styles from "./notes.module.css";
import { Prose } from "./Prose";

interface NoteProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  role?: "alert" | "status";
  className?: string;
  children?: ReactNode;
}

export function Note({ tone = "info", title, action, role, className, children }: NoteProps) {
  const Icon = tone === "good" || tone === "warning" || tone === "bad" ? TONE_ICONS[tone] : Info;
  return (
    <div className={clsx(styles.note, styles.toned, className)} data-tone={tone} role={role}>
      <Icon size={16} />
      <div className={styles.words}>
        {title && <p className={styles.title}>{typeof title === "string" ? <Prose>{title}</Prose> : title}</p>}
        {children && <div>{typeof children === "string" ? <Prose>{children}</Prose> : children}</div>}
      </div>
      {action}
    </div>
  );
}

export function Diagnostics({
  diagnostics,
}: {
  diagnostics: readonly (Pick<Diagnostic, "message" | "help"> & { severity: string })[];
}) {
  if (!diagnostics.length) return null;
  return (
    <ul className={styles.diagnostics}>
      {diagnostics.map(({ severity, message, help }, index) => (
        <li key={index}>
          <Note tone={severity === "error" ? "bad" : "warning"} title={message}>
            {help}
          </Note>
        </li>
      ))}
    </ul>
  );
}

/** What went wrong and how to mend it; nothing if there is no problem. */
export function ProblemNote({ problem, onRetry }: { problem: unknown; onRetry?: () => unknown }) {
  if (!problem) return null;
  const known = problem instanceof Problem ? problem : undefined;
  const retry = onRetry && (
    <Button size="small" icon={RotateCw} onPress={() => void onRetry()}>
      Try again
    </Button>
  );
  return (
    <div className={styles.diagnostics} role="alert">
      <Note tone="bad" title={problem instanceof Error ? problem.message : String(problem)} action={retry}>
        {known?.help}
      </Note>
      <Diagnostics diagnostics={known?.diagnostics ?? []} />
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className={styles.empty} data-empty-state>
      <span className={styles.emblem}>
        <Icon size={22} />
      </span>
      <p className={styles.headline}>{title}</p>
      {children && <div className={styles.explanation}>{children}</div>}
      {action && <div className={styles.actions}>{action}</div>}
    </div>
  );
}

export function Loading({ label = "Loading…" }: { label?: string }) {
  return (
    <div className={styles.loading} role="status" data-loading>
      <LoaderCircle size={18} className={buttons.spinning} /> {label}
    </div>
  );
}

/** What was loaded stays through a passing failure, but not once it is gone or forbidden. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  const isGone = query.error instanceof Problem && [403, 404].includes(query.error.status);
  if (query.data !== undefined && !isGone) return children(query.data);
  return query.error ? <ProblemNote problem={query.error} onRetry={query.refetch} /> : <Loading />;
}
