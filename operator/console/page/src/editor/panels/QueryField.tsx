import { getIn, textOf, withValue, type Mapping } from "../../manifest";
import { Button } from "../../ui";
import { CodeEditor } from "../../ui/CodeEditor";
import type { Editor } from "../useEditor";
import styles from "./panels.module.css";

const PATH = ["spec", "query"];
const PLACE = /^Query line (\d+), column (\d+): /;

/** The text of a pipeline's query. A pipeline that has nothing yet can be begun as one. */
export function QueryField({ editor }: { editor: Editor }) {
  const text = textOf(getIn(editor.pipeline, PATH));
  const set = (query: string) => editor.edit((pipeline) => withValue(pipeline, PATH, query) as Mapping, "query");
  if (text === undefined) {
    const first = `SELECT *\nFROM ${editor.catalog.streams[0]?.name ?? "stream"}\n`;
    return editor.drawing.steps.length === 0 && <Button onPress={() => set(first)}>Write a query instead</Button>;
  }
  const marks = editor.diagnostics.flatMap(({ message, severity }) => {
    const [place, line, column] = PLACE.exec(message) ?? [];
    return place
      ? [{ message: message.slice(place.length), severity, line: Number(line), column: Number(column) }]
      : [];
  });
  return (
    <>
      <div className={styles.heading}>
        <h2>Query</h2>
      </div>
      <CodeEditor
        label="Query"
        language="sql"
        value={text}
        onChange={editor.isEditable ? set : undefined}
        diagnostics={marks}
        height={280}
      />
      <p className={styles.about}>The canvas shows the steps that this query comes to.</p>
    </>
  );
}
