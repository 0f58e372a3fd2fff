import clsx from "clsx";
import { Check, ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import * as aria from "react-aria-components";
import { Field, splitField, type FieldProps } from "./Field";
import styles from "./fields.module.css";
import popup from "./popup.module.css";

export interface Option<Id extends string = string> {
  id: Id;
  label: string;
  description?: ReactNode;
  isDisabled?: boolean;
}

interface ChoiceProps<Id extends string> extends FieldProps {
  options: readonly Option<Id>[];
  value: Id | null | undefined;
  onChange: (id: Id) => void;
  /** Shown in place of a list with nothing in it. */
  empty?: string;
  isDisabled?: boolean;
  isRequired?: boolean;
  autoFocus?: boolean;
}

function Options({ options, empty = "Nothing to choose from" }: { options?: readonly Option[]; empty?: string }) {
  return (
    <aria.Popover className={popup.popover} offset={4} maxHeight={340} placement="bottom start">
      <aria.ListBox
        items={options}
        className={popup.list}
        renderEmptyState={() => <p className={popup.empty}>{empty}</p>}
      >
        {({ id, label, description, isDisabled }: Option) => (
          <aria.ListBoxItem id={id} textValue={label} isDisabled={isDisabled} className={popup.item}>
            <span className={popup.words}>
              <aria.Text slot="label">{label}</aria.Text>
              {description && <aria.Text slot="description">{description}</aria.Text>}
            </span>
            <Check size={14} className={popup.check} />
          </aria.ListBoxItem>
        )}
      </aria.ListBox>
    </aria.Popover>
  );
}

export function Select<Id extends string>({ options, value, onChange, empty, ...props }: ChoiceProps<Id>) {
  const [root, words] = splitField({ placeholder: "Choose…", ...props });
  return (
    <aria.Select
      {...root}
      allowsEmptyCollection
      value={value ?? null}
      onChange={(id) => id !== null && onChange(id as Id)}
    >
      <Field {...words}>
        <aria.Button className={clsx(styles.input, styles.select)}>
          <aria.SelectValue>{({ selectedText }) => selectedText || root.placeholder}</aria.SelectValue>
          <ChevronDown size={16} />
        </aria.Button>
      </Field>
      <Options options={options} empty={empty} />
    </aria.Select>
  );
}

interface ComboBoxProps<Id extends string> extends ChoiceProps<Id> {
  inputValue?: string;
  onInputChange?: (text: string) => void;
  allowsCustomValue?: boolean;
  /** The options already match what was typed. */
  filtered?: boolean;
  /** The user has emptied it. */
  onClear?: () => void;
  onBlur?: () => void;
  onFocus?: () => void;
  onOpenChange?: aria.ComboBoxProps<Option>["onOpenChange"];
  menuTrigger?: aria.ComboBoxProps<Option>["menuTrigger"];
}

export function ComboBox<Id extends string>({
  options,
  value,
  onChange,
  onClear,
  filtered,
  placeholder,
  empty = "Nothing matches",
  ...props
}: ComboBoxProps<Id>) {
  const [root, words] = splitField(props);
  return (
    <aria.ComboBox
      {...root}
      {...(filtered ? { items: options } : { defaultItems: options })}
      allowsEmptyCollection={!props.allowsCustomValue}
      value={value ?? null}
      onChange={(id) => (id === null ? onClear?.() : onChange(id as Id))}
    >
      <Field {...words}>
        <aria.Group className={styles.group}>
          <aria.Input className={styles.input} placeholder={placeholder} />
          <aria.Button className={styles.trailing}>
            <ChevronDown size={16} />
          </aria.Button>
        </aria.Group>
      </Field>
      <Options empty={empty} />
    </aria.ComboBox>
  );
}

/** A few short choices, side by side. */
export function Segmented<Id extends string>({
  label,
  options,
  value,
  onChange,
  className,
  isDisabled,
}: ChoiceProps<Id>) {
  return (
    <aria.ToggleButtonGroup
      aria-label={label}
      className={clsx(styles.segments, className)}
      isDisabled={isDisabled}
      disallowEmptySelection
      selectedKeys={value == null ? [] : [value]}
      onSelectionChange={([id]) => onChange(id as Id)}
    >
      {options.map((option) => (
        <aria.ToggleButton key={option.id} id={option.id} isDisabled={option.isDisabled} className={styles.segment}>
          {option.label}
        </aria.ToggleButton>
      ))}
    </aria.ToggleButtonGroup>
  );
}
