import type { Path } from "../../manifest";
import { Card, Row } from "../../ui";
import { Choice, optionsOf, Quantity, Term, Text, Toggle, Typed, Unit } from "../form/controls";
import { freeName, useForm } from "../form/draft";
import { Grid, Items, More } from "../form/layout";
import { NEEDED_TYPES } from "./words";

export const INPUTS = ["spec", "inputs"];

/** The fields that the inputs need, by which settings and outputs refer to them. */
export function useNeeded() {
  const form = useForm();
  const lists = form.listAt(INPUTS).map((_, input) => [...INPUTS, input, "fields"]);
  const names = lists.flatMap((at) => form.listAt(at).map((_, field) => form.textAt([...at, field, "name"])));
  return [...new Set(names)].filter(Boolean).map((name) => ({ id: name, label: name }));
}

export function Inputs() {
  const needed = useNeeded().map(({ id }) => ({ name: id }));
  return (
    <Card title="What it needs" description="Only a stream with such fields can be connected to it.">
      <Items at={INPUTS} noun="input" add="Add an input" fresh={(others) => ({ name: freeName("in", others) })}>
        {(input) => (
          <>
            <Grid>
              <Text at={[...input, "name"]} label="Input's name" mono isRequired />
              <Text at={[...input, "description"]} label="What it is for" />
            </Grid>
            <Items
              at={[...input, "fields"]}
              noun="needed field"
              add="Add a needed field"
              fresh={() => ({ name: freeName("value", needed), type: "number" })}
            >
              {(field) => <Needed at={field} />}
            </Items>
            <More label="What the stream must be like">
              <Grid>
                <Term at={[...input, "eventType"]} label="Kind of event" kind="class" />
                <Quantity at={[...input, "quality", "frequency", "min"]} label="At least this often" like={["Hz"]} />
                <Quantity at={[...input, "quality", "latency", "max"]} label="At most this late" like={["s"]} />
              </Grid>
              <Toggle at={[...input, "many"]}>Takes any number of streams with the same fields</Toggle>
            </More>
          </>
        )}
      </Items>
    </Card>
  );
}

function Needed({ at }: { at: Path }) {
  const form = useForm();
  const key = (...keys: string[]) => [...at, ...keys];
  const unit = form.textAt(key("unit"));
  const like = unit ? [unit] : undefined;
  return (
    <>
      <Grid>
        <Text at={key("name")} label="Name" mono isRequired />
        <Choice at={key("type")} label="Type" options={optionsOf(NEEDED_TYPES)} unstated="Any" />
        <Term at={key("means")} label="Meaning" kind="property" />
        <Unit at={key("unit")} label="Unit" />
      </Grid>
      <More label="Range, quality and more">
        <Grid>
          <Typed at={key("range", "min")} label="Lowest value" />
          <Typed at={key("range", "max")} label="Highest value" />
          <Quantity at={key("quality", "accuracy", "max")} label="Accurate to" like={like} />
          <Text at={key("description")} label="What it is for" />
        </Grid>
        <Row gap={4} wrap>
          <Toggle at={key("optional")}>May be left out</Toggle>
          <Toggle at={key("many")}>Takes several fields</Toggle>
          <Toggle at={key("defaultsToKey")}>Is the stream's key unless chosen</Toggle>
        </Row>
      </More>
    </>
  );
}
