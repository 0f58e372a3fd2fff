import { Select, Switch } from "../../ui";
import type { Reading } from "../api";
import { optionsOf } from "../form/controls";
import { Grid } from "../form/layout";

const FOUND = "found";
const CHOICES = [
  ["format", "Format", { csv: "Table", json: "JSON", jsonl: "JSON, an event a line" }],
  ["separator", "Separator", { ",": "Comma", ";": "Semicolon", tab: "Tab", "|": "Vertical bar", " ": "Space" }],
  ["decimal", "Decimal sign", { point: "Point, as in 1,234.5", comma: "Comma, as in 1.234,5" }],
  [
    "encoding",
    "Encoding",
    {
      "utf-8": "Unicode (UTF-8)",
      "windows-1252": "Western European",
      "windows-1250": "Central European",
      "windows-1257": "Baltic",
      "windows-1251": "Cyrillic",
      "windows-1253": "Greek",
      "windows-1254": "Turkish",
      "windows-1255": "Hebrew",
      "windows-1256": "Arabic",
      "windows-874": "Thai",
      shift_jis: "Japanese",
      gbk: "Chinese, simplified",
      big5: "Chinese, traditional",
      "euc-kr": "Korean",
    },
  ],
] as const;

export function ReadingOptions({ value, onChange }: { value: Reading; onChange: (reading: Reading) => void }) {
  return (
    <>
      <Grid>
        {CHOICES.map(([key, label, choices]) => (
          <Select
            key={key}
            label={label}
            options={optionsOf({ [FOUND]: "Find out", ...choices })}
            value={value[key] ?? FOUND}
            onChange={(id) => onChange({ ...value, [key]: id === FOUND ? undefined : id })}
          />
        ))}
      </Grid>
      <Switch isSelected={value.noHeader ?? false} onChange={(noHeader) => onChange({ ...value, noHeader })}>
        No header row
      </Switch>
    </>
  );
}
