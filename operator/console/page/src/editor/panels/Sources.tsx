import { Unlink } from "lucide-react";

import type { DrawnStep } from "../../graph";
import { parseSource, spellSource } from "../../graph/wiring";
import { IconButton, Prose, Row, Select } from "../../ui";
import { connect } from "../edits";
import { originOf } from "../ends";
import { useConnections } from "../planning";
import type { Editor } from "../useEditor";
import styles from "./panels.module.css";

interface Props {
  editor: Editor;
  step: DrawnStep;
}

/** What a step reads, as lists: the way to connect that needs no drawing. */
export function Sources({ editor, step }: Props) {
  return step.inputs.map((input, at) => <Input key={input.name} editor={editor} step={step} input={at} />);
}

function Input({ editor, step, input }: Props & { input: number }) {
  const { drawing, elements } = editor;
  const { name, many } = step.inputs[input] ?? {};
  const verdicts = useConnections(editor.draft, { to: { step: step.name, input } }).data ?? [];
  const links = drawing.links.filter((link) => link.to === step.name && link.input === input);
  const offered = verdicts
    .toSorted((a, b) => Number(b.fits) - Number(a.fits))
    .map(({ from, fits, reason }) => {
      const id = spellSource(parseSource(from));
      return { id, label: id, isDisabled: !fits, description: reason && <Prose>{reason}</Prose> };
    });

  return [...links, ...(many || links.length === 0 ? [undefined] : [])].map((link, at) => {
    const source = link && spellSource(originOf(drawing, link));
    const isListed = source === undefined || offered.some(({ id }) => id === source);
    const slot = link?.slot ?? (many ? Infinity : input);
    return (
      <Row key={at} align="end" gap={1}>
        <Select
          className={styles.wide}
          label={step.inputs.length > 1 ? `Reads as ${name}` : at > 0 ? "And reads" : "Reads"}
          placeholder={at > 0 ? "Add another…" : "Not connected"}
          options={isListed ? offered : [{ id: source, label: source }, ...offered]}
          value={source}
          onChange={(id) => editor.edit((pipeline) => connect(pipeline, elements, parseSource(id), step.name, slot))}
        />
        {link && editor.isEditable && (
          <IconButton icon={Unlink} label={`Disconnect ${source}`} onPress={() => editor.remove({ link })} />
        )}
      </Row>
    );
  });
}
