import { HeatmapChart, LineChart } from "echarts/charts";
import { GridComponent, TooltipComponent, VisualMapContinuousComponent } from "echarts/components";
import { init, use as register, type EChartsCoreOption, type EChartsType } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { useEffect, useRef } from "react";
import { token } from "../../ui";
import { useVisibleSize } from "./useVisibleSize";
import styles from "./widgets.module.css";

register([LineChart, HeatmapChart, GridComponent, TooltipComponent, VisualMapContinuousComponent, CanvasRenderer]);

/** On the canvas, `{style|text}` is markup. A space without width keeps it text. */
export const plain = (text: string) => text.replaceAll("{", "{\u200b");

/** The page's present colours, in ECharts' terms. */
export function look() {
  const [text, muted, border] = [token("--text"), token("--text-muted"), token("--border")];
  return {
    base: { animation: false, textStyle: { fontFamily: token("--font"), color: muted } },
    axis: {
      axisLine: { lineStyle: { color: token("--border-strong") } },
      axisTick: { show: false },
      splitLine: { lineStyle: { color: border } },
    },
    label: { color: muted, fontSize: 11, hideOverlap: true },
    // Drawn on the canvas, so that no value can become markup.
    tooltip: {
      renderMode: "richText",
      confine: true,
      backgroundColor: token("--surface"),
      borderColor: token("--border-strong"),
      textStyle: { color: text, fontSize: 12 },
    },
  };
}

/** `label` says in words what it shows. It is drawn only while it can be seen. */
export function Chart({ label, option }: { label: string; option: () => EChartsCoreOption }) {
  const [box, size] = useVisibleSize();
  const chart = useRef<EChartsType>(undefined);
  useEffect(
    () => () => {
      chart.current?.dispose();
      chart.current = undefined;
    },
    [],
  );
  useEffect(() => chart.current?.resize(size), [size]);
  useEffect(() => {
    if (!size) return;
    chart.current ??= init(box.current);
    chart.current.setOption(option(), { replaceMerge: ["series", "yAxis"] });
  });
  return <div ref={box} className={styles.chart} role="img" aria-label={label} />;
}
