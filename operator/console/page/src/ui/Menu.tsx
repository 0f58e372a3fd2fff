import clsx from "clsx";
import { ChevronDown, Ellipsis, type LucideIcon } from "lucide-react";
import * as aria from "react-aria-components";
import { Button, IconButton, type ButtonProps } from "./Button";
import popup from "./popup.module.css";

export interface MenuItem {
  id: string;
  label: string;
  icon?: LucideIcon;
  onAction?: () => void;
  href?: string;
  danger?: boolean;
  isDisabled?: boolean;
}

interface Props extends Pick<ButtonProps, "icon" | "variant" | "size" | "isDisabled"> {
  label: string;
  showLabel?: boolean;
  items: MenuItem[];
}

export function Menu({ label, showLabel, icon, items, ...button }: Props) {
  return (
    <aria.MenuTrigger>
      {showLabel ? (
        <Button icon={icon} {...button}>
          {label} <ChevronDown />
        </Button>
      ) : (
        <IconButton icon={icon ?? Ellipsis} label={label} {...button} />
      )}
      <aria.Popover className={popup.popover} placement="bottom end" offset={4}>
        <aria.Menu className={popup.list}>
          {items.map(({ label, icon: Icon, danger, href, ...item }) => (
            <aria.MenuItem
              key={item.id}
              {...item}
              {...(href && { href })}
              textValue={label}
              className={clsx(popup.item, danger && popup.danger)}
            >
              {Icon && <Icon size={16} />}
              {label}
            </aria.MenuItem>
          ))}
        </aria.Menu>
      </aria.Popover>
    </aria.MenuTrigger>
  );
}
