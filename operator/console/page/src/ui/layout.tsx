import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useEffect, type CSSProperties, type ReactNode } from "react";
import { Link } from "./Button";
import styles from "./layout.module.css";

interface Box {
  className?: string;
  children?: ReactNode;
}

/** With `fill` it takes the whole window and does not scroll, as a canvas needs. */
export function Page({ fill, className, children }: Box & { fill?: boolean }) {
  return <div className={clsx(fill ? styles.fill : styles.page, className)}>{children}</div>;
}

interface HeaderProps {
  title: string;
  description?: ReactNode;
  back?: { href: string; label: string };
  badge?: ReactNode;
  actions?: ReactNode;
}

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Penstock`;
  }, [title]);
}

export function PageHeader({ title, description, back, badge, actions }: HeaderProps) {
  useTitle(title);
  return (
    <header className={styles.header}>
      <div className={styles.heading}>
        <div className={styles.titles}>
          {back && (
            <span className={styles.back}>
              <Link href={back.href}>{back.label}</Link>
              <ChevronRight size={16} />
            </span>
          )}
          <h1>{title}</h1>
          {badge}
        </div>
        {description && <div className={styles.description}>{description}</div>}
      </div>
      {actions && <div className={styles.actions}>{actions}</div>}
    </header>
  );
}

interface CardProps extends Box {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding, as for a table. */
  flush?: boolean;
}

export function Card({ title, description, actions, flush, className, children }: CardProps) {
  return (
    <section className={clsx(styles.card, className)}>
      {(title || actions) && (
        <div className={styles.cardHeader}>
          <div>
            {title && <h2>{title}</h2>}
            {description && <div className={styles.description}>{description}</div>}
          </div>
          {actions && <div className={styles.actions}>{actions}</div>}
        </div>
      )}
      <div className={flush ? styles.flush : styles.cardBody}>{children}</div>
    </section>
  );
}

type Gap = 1 | 2 | 3 | 4 | 5 | 6;

export function Stack({ gap = 4, className, children }: Box & { gap?: Gap }) {
  return (
    <div className={clsx(styles.stack, className)} style={{ gap: `var(--space-${gap})` }}>
      {children}
    </div>
  );
}

interface RowProps extends Box {
  gap?: Gap;
  wrap?: boolean;
  align?: CSSProperties["alignItems"];
  justify?: CSSProperties["justifyContent"];
}

export function Row({ gap = 2, wrap, align, justify, className, children }: RowProps) {
  const style = { gap: `var(--space-${gap})`, alignItems: align, justifyContent: justify };
  return (
    <div className={clsx(styles.row, wrap && styles.wrap, className)} style={style}>
      {children}
    </div>
  );
}
