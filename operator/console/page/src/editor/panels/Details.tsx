import { Unlink } from "lucide-react";

import type { Link } from "../../graph";
import { spellSource } from "../../graph/wiring";
import { Button, Prose } from "../../ui";
import { lastLeg, originOf } from "../ends";
import type { Editor } from "../useEditor";
import { ExportPanel } from "./ExportPanel";
import styles from "./panels.module.css";
import { PipelinePanel } from "./PipelinePanel";
import { QueryField } from "./QueryField";
import { PanelHeading, StepPanel } from "./StepPanel";

/** The settings of whatever is selected, or else of the pipeline. */
export function Details({ editor }: { editor: Editor }) {
  const { step, link } = editor;
  return (
    <fieldset className={styles.panel} disabled={!editor.isEditable} aria-label="Settings" data-settings>
      {/* It stays in its place, and keeps the focus, while the selected step comes and goes with the text. */}
      {!link && (!step || step.isCompiled) && <QueryField editor={editor} />}
      {link ? (
        <LinkPanel editor={editor} link={link} />
      ) : !step ? (
        <PipelinePanel editor={editor} />
      ) : step.isCompiled ? (
        <PanelHeading editor={editor} step={step}>
          This comes from the query, and changes with it.
        </PanelHeading>
      ) : step.exported !== undefined ? (
        <ExportPanel editor={editor} step={step} />
      ) : step.inserted !== undefined ? (
        <PanelHeading editor={editor} step={step}>
          <Prose>{step.inserted}</Prose> It was added for you, is not in the manifest, and goes away by itself when it
          is no longer needed.
        </PanelHeading>
      ) : (
        <StepPanel editor={editor} step={step} />
      )}
    </fieldset>
  );
}

function LinkPanel({ editor, link }: { editor: Editor; link: Link }) {
  const { drawing, view } = editor;
  const last = lastLeg(drawing, link);
  const port = view.data?.steps.find(({ name }) => name === link.from)?.outputs.find(({ name }) => name === link.port);
  return (
    <>
      <div className={styles.heading}>
        <h2>
          From {spellSource(originOf(drawing, link))} to {last.to.replace(/^export:/, "")}
        </h2>
      </div>
      {port && (
        <dl className={styles.fields} aria-label="The fields of its events">
          {port.fields.map(({ name, type, unit }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{unit ?? type}</dd>
            </div>
          ))}
        </dl>
      )}
      {editor.isEditable && !drawing.steps.some(({ name, isCompiled }) => isCompiled && name === last.to) && (
        <>
          <p className={styles.about}>A step that you choose from the list now goes between the two.</p>
          <Button icon={Unlink} onPress={() => editor.remove({ link: last })}>
            Disconnect
          </Button>
        </>
      )}
    </>
  );
}
