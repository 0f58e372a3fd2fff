import { useState } from "react";

import { getIn, listOf, textOf } from "../../manifest";
import { Button, Card, counted, Note, Row, Stack } from "../../ui";
import type { Column, Inferred } from "../api";
import { useForm } from "../form/draft";
import { Hint } from "../form/layout";
import { AddField, FieldRow } from "./FieldRow";
import { FIELDS, lacking, placed } from "./fields";

const AT_ONCE = 30;

interface Props {
  inferred?: Inferred;
  /** The sample as the description reads it, which also finds columns that are spelt otherwise. */
  columns?: Record<string, Column>;
  guesses?: Record<string, string>;
}

export function FieldsCard({ inferred, columns, guesses }: Props) {
  const form = useForm();
  const [shown, setShown] = useState(AT_ONCE);
  const own = form.listAt(FIELDS);
  const fields = placed(own);
  const others = lacking(own, listOf(inferred?.spec.fields));
  const names = others.slice(0, 8).map((field) => textOf(getIn(field, ["name"])));
  const seen = new Map([...Object.entries(columns ?? {}), ...Object.entries(inferred?.columns ?? {})]);
  const guessed = new Map(Object.entries(guesses ?? {}));
  return (
    <Card title="2. Fields">
      <Stack gap={3}>
        <Hint>
          With a meaning and a unit, steps find the right field, convert it, and refuse what would misread it.
        </Hint>
        <div>
          {fields.slice(0, shown).map((field) => (
            <FieldRow
              key={field.at.join()}
              field={field}
              column={seen.get(field.name)}
              guess={guessed.get(field.name)}
            />
          ))}
        </div>
        {others.length > 0 && (
          <Note tone="info" title={`The sample has ${counted(others.length, "more field")}`}>
            <Row gap={3} wrap>
              <span className="mono">{names.join(", ") + (others.length > names.length ? ", …" : "")}</span>
              <Button size="small" onPress={() => form.set(FIELDS, [...own, ...others])}>
                Add to the stream
              </Button>
            </Row>
          </Note>
        )}
        <Row gap={2}>
          {fields.length > shown ? (
            <Button size="small" onPress={() => setShown(shown + AT_ONCE)}>
              Show more of the {fields.length} fields
            </Button>
          ) : (
            <AddField to={FIELDS}>Add a field</AddField>
          )}
        </Row>
      </Stack>
    </Card>
  );
}
