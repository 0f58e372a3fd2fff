import { useEffect, useRef, useState } from "react";

export interface Size {
  width: number;
  height: number;
}

/** The size of an element, unless it is scrolled out of sight. */
export function useVisibleSize() {
  const box = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>();
  const [isVisible, setVisible] = useState(false);
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const sizes = new ResizeObserver(() => setSize({ width: element.clientWidth, height: element.clientHeight }));
    const sight = new IntersectionObserver((entries) => setVisible(entries.at(-1)?.isIntersecting ?? false));
    const observers = [sizes, sight];
    observers.forEach((it) => it.observe(element));
    return () => observers.forEach((it) => it.disconnect());
  }, []);
  return [box, isVisible && size?.width ? size : undefined] as const;
}
