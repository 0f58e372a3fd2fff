import { Handle, Position, type Node, type NodeProps } from "@xyflow/react";
import { Ban, CircleAlert, CircleCheck, CircleDashed, Info, TriangleAlert } from "lucide-react";
import { memo } from "react";

import type { DrawnStep } from "./drawing";
import { shapeOf } from "./layout";
import { Pictogram } from "./Pictogram";
import styles from "./StepCard.module.css";
import { OUT } from "./wiring";

export interface Mark {
  tone: "neutral" | "good" | "warning" | "bad" | "info" | "accent";
  /** It takes the place of the card's last line. */
  note?: string;
  /** While connecting: the ports that would fit, inputs by their place. With none, the card fades. */
  fitting?: (string | number)[];
}

export type StepNode = Node<{
  step: DrawnStep;
  mark?: Mark;
  isSelected: boolean;
  /** The one card that Tab reaches. */
  isCurrent: boolean;
  isEditable: boolean;
  hintId: string;
}>;

const ICONS = {
  neutral: CircleDashed,
  good: CircleCheck,
  warning: TriangleAlert,
  bad: CircleAlert,
  info: Info,
  accent: Info,
};

export const StepCard = memo(function StepCard({ data }: NodeProps<StepNode>) {
  const { step, mark, isSelected, isCurrent, isEditable, hintId } = data;
  const shape = shapeOf(step);
  const tabIndex = isCurrent ? 0 : -1;
  const isWired = isEditable && step.inserted === undefined && step.exported === undefined && !step.isSketch;
  const Icon = mark?.fitting?.length === 0 ? Ban : mark && ICONS[mark.tone];
  const note = mark?.note?.replace(/`([^`]*)`/g, "“$1”");

  function port(side: "input" | "output", id: string | number, name: string | undefined, left: number | undefined) {
    const isInput = side === "input";
    const label = `${isInput ? "Input" : "Output"} ${name ? `${name} ` : ""}of ${step.label}`;
    const face = { className: styles.port, "data-lit": mark?.fitting?.includes(id) || undefined, children: name };
    return (
      <Handle
        key={id}
        id={String(id)}
        type={isInput ? "target" : "source"}
        position={isInput ? Position.Top : Position.Bottom}
        isConnectable={isWired}
        isConnectableStart={isWired}
        className={styles.handle}
        style={{ left }}
        {...(isWired && { [`data-${side}`]: id })}
      >
        {isWired ? <button type="button" aria-label={label} tabIndex={tabIndex} {...face} /> : <span {...face} />}
      </Handle>
    );
  }

  return (
    <div
      className={styles.card}
      data-step={step.name}
      data-tone={mark?.tone}
      data-fits={mark?.fitting && mark.fitting.length > 0}
      data-sketch={step.isSketch}
      data-inserted={step.inserted !== undefined || undefined}
    >
      {step.inputs.map(({ name }, at) => port("input", at, step.inputs[1] && name, shape.inputs[at]))}
      <button
        type="button"
        className={styles.face}
        data-face
        tabIndex={tabIndex}
        aria-label={[step.label, step.title, step.summary, note].filter(Boolean).join(", ")}
        aria-pressed={isSelected}
        aria-describedby={hintId}
      >
        <Pictogram kind={step.kind} />
        <span className={styles.words}>
          <strong>{step.label}</strong>
          <span className={styles.title}>{step.title}</span>
          <span className={note ? styles.note : undefined}>{note ?? step.summary}</span>
        </span>
        {Icon && <Icon className={styles.sign} size={16} aria-hidden />}
      </button>
      {step.outputs.map((name, at) => port("output", name, name === OUT ? undefined : name, shape.outputs[at]))}
    </div>
  );
});
