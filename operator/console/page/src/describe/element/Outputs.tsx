import type { Path } from "../../manifest";
import { Card, Row } from "../../ui";
import { Choice, optionsOf, Term, Text, Toggle, Unit } from "../form/controls";
import { freeName, useForm } from "../form/draft";
import { Grid, Items, More } from "../form/layout";
import { TYPES } from "../stream/fields";
import { useNeeded } from "./Inputs";
import { EMITS, STRATEGIES } from "./words";

export const OUTPUTS = ["spec", "outputs"];

export function Outputs() {
  return (
    <Card title="What it gives" description="The steps behind it are checked against this.">
      <Items
        at={OUTPUTS}
        noun="output"
        add="Add an output"
        fresh={(others) => ({ name: freeName("out", others), strategy: "keep" })}
      >
        {(output) => <Output at={output} />}
      </Items>
    </Card>
  );
}

function Output({ at }: { at: Path }) {
  const form = useForm();
  const key = (name: string) => [...at, name];
  const strategy = form.textAt(key("strategy"));
  return (
    <>
      <Grid>
        <Text at={key("name")} label="Output's name" mono isRequired />
        <Choice at={key("strategy")} label="Gives" options={optionsOf(STRATEGIES)} />
        <Choice at={key("emits")} label="How many" options={optionsOf(EMITS)} implied="any" />
        <Text at={key("description")} label="What comes out" />
      </Grid>
      {(strategy !== "keep" || form.at(key("fields"))) && (
        <Items
          at={key("fields")}
          noun="given field"
          add="Add a field"
          fresh={(others) => ({ name: freeName("result", others), type: "float" })}
        >
          {(field) => <Given at={field} strategy={strategy} />}
        </Items>
      )}
    </>
  );
}

function Given({ at, strategy }: { at: Path; strategy: string }) {
  const form = useForm();
  const needed = useNeeded();
  const key = (name: string) => [...at, name];
  const isCopy = form.at(key("copy")) !== undefined;
  const copy = (field: string) => form.set(at, field ? { copy: field } : { name: "result", type: "float" });
  return (
    <>
      <Grid>
        {(strategy === "custom" || isCopy) && (
          <Choice at={key("copy")} label="Copy of" options={needed} unstated="None: it is computed" onChange={copy} />
        )}
        {(strategy === "transform" || form.at(key("replaces"))) && (
          <Choice at={key("replaces")} label="Replaces" options={needed} unstated="None: it is added" />
        )}
        {!isCopy && (
          <>
            <Text at={key("name")} label="Name" mono />
            <Choice at={key("type")} label="Type" options={optionsOf(TYPES)} unstated="That of its model" />
            <Term at={key("means")} label="Meaning" kind="property" />
            <Unit at={key("unit")} label="Unit" />
          </>
        )}
      </Grid>
      {!isCopy && (
        <More label="Model and more" isNeeded={form.at(key("like")) !== undefined}>
          <Grid>
            <Choice
              at={key("like")}
              label="Modelled on"
              options={needed}
              unstated="No field"
              description="It takes from there what you leave open."
            />
            <Text at={key("description")} label="What it is" />
          </Grid>
          <Row gap={4} wrap>
            <Toggle at={key("optional")}>May be empty</Toggle>
            <Toggle at={key("difference")}>Is a change, not a level</Toggle>
          </Row>
        </More>
      )}
    </>
  );
}
