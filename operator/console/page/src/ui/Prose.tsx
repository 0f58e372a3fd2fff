import styles from "./notes.module.css";

/** A message of the planner or the operator, which start in lower case and put names in backticks. */
export function Prose({ children }: { children: string }) {
  const sentence = children.replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase());
  return sentence.split(/`([^`]+)`/).map((part, index) =>
    index % 2 ? (
      <code key={index} className={styles.name}>
        {part}
      </code>
    ) : (
      part
    ),
  );
}
