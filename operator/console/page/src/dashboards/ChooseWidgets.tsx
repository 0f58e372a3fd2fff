import { useState } from "react";
import { ToggleButton } from "react-aria-components";
import { useResource, type StoredResource } from "../api";
import { getIn, isMapping, listOf, read, setIn, type Value } from "../manifest";
import { SaveDialog } from "../manifest/SaveDialog";
import { Button, Dialog, Loaded, ProblemNote } from "../ui";
import styles from "./dashboards.module.css";
import type { Choice, Heading } from "./heading";
import { fieldsOf, KINDS, subjectOf } from "./kinds";
import type { Sink } from "./view";

interface Props {
  sink: Sink;
  heading: Heading;
  onClose: () => void;
}

const TITLE = "Choose widgets";
const idOf = (widget: Choice) => JSON.stringify([widget.type, fieldsOf(widget)]);
const isChoice = (value: Value): value is Choice => isMapping(value) && Object.hasOwn(KINDS, String(value.type));

export function ChooseWidgets(props: Props) {
  const stored = useResource("Pipeline", props.sink.pipeline, { refetchOnWindowFocus: false });
  if (stored.data) return <Chooser {...props} opened={stored.data} />;
  return (
    <Dialog title={TITLE} onClose={props.onClose}>
      <Loaded query={stored}>{() => null}</Loaded>
    </Dialog>
  );
}

function Chooser({ sink, heading, opened, onClose }: Props & { opened: StoredResource }) {
  // A choice stays one for the version that it began with, so that the server notices another's.
  const [stored] = useState(opened);
  const steps = listOf(getIn(read(stored.yaml), ["spec", "steps"]));
  const index = steps.findIndex((step) => getIn(step, ["name"]) === sink.step);
  // They are kept as they are written, with their titles and scales.
  const written = [getIn(steps[index], ["with", "widgets"]) ?? []].flat().filter(isChoice);
  const proposed = heading.proposals.filter((it) => it.shown).map((it) => it.widget);
  const [chosen, setChosen] = useState(written.length ? written : proposed);
  const [yaml, setYaml] = useState<string>();
  const [problem, setProblem] = useState<unknown>();

  const offers = new Map([...heading.proposals.map((it) => it.widget), ...written].map((it) => [idOf(it), it]));
  const subjects = [...new Set([...offers.values()].map(subjectOf))];
  const toggle = (widget: Choice, isOn: boolean) =>
    setChosen(isOn ? [...chosen, widget] : chosen.filter((it) => idOf(it) !== idOf(widget)));
  const review = (widgets: Choice[] | undefined) => {
    try {
      if (index < 0) throw new Error(`The pipeline no longer has the step \`${sink.step}\`.`);
      setYaml(setIn(stored.yaml, ["spec", "steps", index, "with", "widgets"], widgets));
    } catch (error) {
      setProblem(error);
    }
  };

  if (yaml !== undefined) {
    const back = (isOpen: boolean) => isOpen || setYaml(undefined);
    const { name, version } = stored;
    return <SaveDialog kind="Pipeline" {...{ name, yaml, version }} isOpen onOpenChange={back} onSaved={onClose} />;
  }
  const footer = (
    <>
      {written.length > 0 && (
        <Button variant="quiet" onPress={() => review(undefined)}>
          Go back to the proposals…
        </Button>
      )}
      <Button onPress={onClose}>Cancel</Button>
      <Button variant="primary" isDisabled={!chosen.length} onPress={() => review(chosen)}>
        Save…
      </Button>
    </>
  );
  return (
    <Dialog title={TITLE} size="large" onClose={onClose} footer={footer}>
      <p className="muted">
        These suit the fields. The numbers are their order. Titles and scales are set on the step, in the pipeline's
        editor.
      </p>
      <div className={styles.offers}>
        {subjects.map((subject) => (
          <div key={subject} role="group" aria-label={subject}>
            <strong>{subject}</strong>
            <div className={styles.chips}>
              {[...offers]
                .filter(([, widget]) => subjectOf(widget) === subject)
                .map(([id, widget]) => {
                  const { label, icon: Icon } = KINDS[widget.type];
                  const place = chosen.findIndex((it) => idOf(it) === id);
                  return (
                    <ToggleButton
                      key={id}
                      className={styles.chip}
                      isSelected={place >= 0}
                      onChange={(isOn) => toggle(widget, isOn)}
                    >
                      {place < 0 ? <Icon size={15} /> : <b className={styles.place}>{place + 1}</b>}
                      {label}
                    </ToggleButton>
                  );
                })}
            </div>
          </div>
        ))}
      </div>
      <ProblemNote problem={problem} />
    </Dialog>
  );
}
