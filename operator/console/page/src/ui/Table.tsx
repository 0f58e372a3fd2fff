import clsx from "clsx";
import type { Key, ReactNode } from "react";
import styles from "./Table.module.css";

export interface Column<Row> {
  id: string;
  header: ReactNode;
  cell: (row: Row) => ReactNode;
  align?: "start" | "end";
  width?: number | string;
}

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row, index: number) => Key;
  columns: Column<Row>[];
  /** Shown in place of a table without rows. */
  empty?: ReactNode;
  /** Close rows that do not wrap, for data. */
  dense?: boolean;
  className?: string;
}

export function Table<Row>({ label, rows, rowKey, columns, empty, dense, className }: Props<Row>) {
  if (!rows.length && empty) return typeof empty === "string" ? <p className={styles.empty}>{empty}</p> : empty;
  return (
    // It takes the focus so that the keyboard can scroll it.
    <div className={clsx(styles.scroller, className)} tabIndex={0} role="group" aria-label={label}>
      <table className={clsx(styles.table, dense && styles.dense)} aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ id, header, align, width }) => (
              <th key={id} scope="col" style={{ width, textAlign: align }}>
                {header || <span className="visually-hidden">{id}</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey(row, index)}>
              {columns.map(({ id, cell, align }) => (
                <td key={id} style={{ textAlign: align }}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
