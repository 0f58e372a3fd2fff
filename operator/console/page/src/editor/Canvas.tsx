import { LayoutGrid, Workflow, X } from "lucide-react";
import { useState, type KeyboardEvent, type SyntheticEvent } from "react";

import { PipelineGraph, spotAt, type Point, type Spot } from "../graph";
import { getIn } from "../manifest";
import { Button, Empty, IconButton, Note } from "../ui";
import styles from "./Editor.module.css";
import { lastLeg, verdictAt, whyNone } from "./ends";
import { fitMarks, problemMarks } from "./marks";
import { usePins } from "./pins";
import { refusal, type Connecting, type Notice } from "./useConnecting";
import type { Editor } from "./useEditor";

interface Props {
  editor: Editor;
  connecting: Connecting;
  /** The user wants something from the palette. */
  onSearch: () => void;
}

/** What to say while one end is held and the other points at a spot. */
function guidance({ drawing }: Editor, { held, verdicts }: Connecting, spot: Spot | undefined): Notice | undefined {
  if (!held) return undefined;
  if (verdicts.error) return { tone: "bad", title: verdicts.error.message };
  const isAimed = spot?.link ? held.entry?.element : spot && spot.step !== held.step;
  if (!spot || !isAimed || !verdicts.data) {
    if (held.entry) return { tone: "info", title: "Drop it on a step that lights up, on a link, or anywhere." };
    return { tone: "info", title: `Connect \`${held.step}\` to a step that lights up.`, help: "Escape cancels." };
  }
  const verdict = verdictAt(drawing, held.end, verdicts.data, spot);
  if (!verdict?.fits) return refusal(verdict ?? { reason: whyNone(drawing, held.end, spot.step) });
  const takesMany = drawing.steps.find(({ name }) => name === verdict.step)?.inputs[0]?.many;
  const old = !takesMany && drawing.links.find(({ to, input }) => to === verdict.step && input === verdict.input);
  const notes = [...verdict.notes, ...(old ? [`It takes the place of \`${old.from}\`.`] : [])];
  return { tone: "good", title: "That fits.", help: notes.join(" ") };
}

export function Canvas({ editor, connecting, onSearch }: Props) {
  const { drawing, step, link, flaw, isEditable } = editor;
  const { held, verdicts } = connecting;
  const pins = usePins(editor.pins, drawing);
  const [aim, setAim] = useState<Spot>();
  const notice: Notice | undefined = flaw
    ? { tone: "warning", title: `The drawing waits for line ${flaw.line} of the YAML.`, help: flaw.message }
    : (guidance(editor, connecting, aim) ?? connecting.notice);

  function point(event: SyntheticEvent) {
    const spot = held && spotAt(event.target);
    if (JSON.stringify(spot) !== JSON.stringify(aim)) setAim(spot);
  }

  function press(spot: Spot | undefined) {
    const isPort = spot?.input !== undefined || spot?.output !== undefined;
    if (held && spot?.step && spot.step !== held.step) connecting.drop(spot);
    else if (!held && isPort) connecting.hold(spot);
    else connecting.release();
    return !!held || isPort;
  }

  function endDrag(event: MouseEvent | TouchEvent) {
    const { clientX = 0, clientY = 0 } = ("changedTouches" in event ? event.changedTouches[0] : event) ?? {};
    const under = document.elementFromPoint(clientX, clientY);
    const spot = spotAt(under);
    if (spot?.step && spot.step !== held?.step) connecting.drop(spot);
    // An output that is drawn out into the open asks for a next step.
    if (under?.matches(".react-flow__pane") && held && "from" in held.end) {
      editor.select(connecting.anchor);
      onSearch();
    }
    connecting.letGo();
  }

  function drop(spot: Spot | undefined, place: Point) {
    if (held?.entry && spot) connecting.drop(spot);
    else if (held?.entry) void connecting.addAlone(held.entry, place);
  }

  function onKeyDown(event: KeyboardEvent) {
    const spot = spotAt(event.target);
    if (!spot || !isEditable) return;
    const aimed = drawing.links.find(({ id }) => id === spot.link);
    const target = aimed ? { link: aimed } : { step: spot.step ?? "", port: spot.output };
    if (event.key === "Delete" || event.key === "Backspace") {
      editor.remove(aimed ? { link: lastLeg(drawing, aimed) } : target);
    }
    // The page's shortcuts go on from here, with what has the focus as the selection.
    if (event.key === "/" || event.key === "F2") editor.select(target);
  }

  return (
    <section
      className={styles.canvas}
      aria-label="Canvas"
      onPointerMove={point}
      onFocus={point}
      onDragOver={(event) => {
        if (held?.entry) event.preventDefault();
        point(event);
      }}
      onKeyDown={onKeyDown}
    >
      <PipelineGraph
        drawing={drawing}
        selection={link ? { link } : step && { step: step.name }}
        onSelect={editor.select}
        marks={held && verdicts.data ? fitMarks(drawing, held, verdicts.data) : problemMarks(editor.diagnostics)}
        editing={
          isEditable
            ? {
                pins,
                onPin: (name, place) => editor.pins.put(drawing, name, place),
                onPress: press,
                onDrop: drop,
                focus: editor.focus,
                tools: <IconButton icon={LayoutGrid} label="Tidy up" onPress={editor.pins.clear} />,
                flow: {
                  onConnectStart(_, { nodeId, handleId, handleType }) {
                    const port = handleType === "source" ? { output: handleId ?? "" } : { input: Number(handleId) };
                    connecting.hold({ step: nodeId ?? "", ...port });
                  },
                  onConnectEnd: endDrag,
                  // It is the planner that decides, in `endDrag`.
                  isValidConnection: () => false,
                },
              }
            : undefined
        }
      />
      {drawing.steps.length === 0 && !held && !getIn(editor.pipeline, ["spec", "query"]) && (
        <div className={styles.blank}>
          <Empty icon={Workflow} title={isEditable ? "Begin with a stream" : "This pipeline has no steps"}>
            {isEditable && "Drag one here from the list, or click it. The steps that fit behind it are then proposed."}
          </Empty>
        </div>
      )}
      <div className={styles.notice} role="status" data-passive={!!held}>
        {notice && (
          <Note
            tone={notice.tone}
            title={notice.title}
            action={notice === connecting.notice && <NoticeActions connecting={connecting} />}
          >
            {notice.help}
          </Note>
        )}
      </div>
    </section>
  );
}

function NoticeActions({ connecting: { notice, addAlone, release } }: { connecting: Connecting }) {
  const entry = notice?.entry;
  return (
    <>
      {entry && (
        <Button size="small" onPress={() => void addAlone(entry)}>
          Add unconnected
        </Button>
      )}
      <Button variant="quiet" size="small" icon={X} aria-label="Dismiss" onPress={release} />
    </>
  );
}
