import styles from "./notes.module.css";

/** A message of the planner or the operator, which start in lower case and put names in backticks. */
export function Prose({ children }: { children: string }) {
  // A condition's message may start with a diagnostic's code, which tells people nothing.
  const sentence = children
    .replace(/^error\[[a-z-]+\]: /, "")
    .replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase());
  return sentence.split(/`([^`]+)`/).map((part, index, parts) =>
    index % 2 ? (
      <code key={index} className={styles.name}>
        {/* Advice to type backticks has to show them. */}
        {parts[index - 1]?.endsWith("in backticks: ") ? `\`${part}\`` : part}
      </code>
    ) : (
      part
    ),
  );
}
