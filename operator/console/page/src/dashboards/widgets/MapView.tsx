import { useQuery } from "@tanstack/react-query";
import { LocateFixed, Minus, Plus } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent, type PointerEvent } from "react";
import { IconButton, useTheme } from "../../ui";
import { numberOf, type WidgetProps } from "../scene";
import { fitted, isOnEarth, moved, scaleBar, suits, zoomed, type Position, type View } from "./geography";
import { hasOutlines, paintGround, paintTracks, type Track } from "./painting";
import { useVisibleSize } from "./useVisibleSize";
import styles from "./widgets.module.css";

/** The members after these are shown where they are, without where they were. */
const MOST_TRACKS = 8;
const MOST_SPOKEN = 8;
const STEPS: Record<string, [number, number]> = {
  ArrowLeft: [-60, 0],
  ArrowRight: [60, 0],
  ArrowUp: [0, -60],
  ArrowDown: [0, 60],
};
const ZOOMS: Record<string, number> = { "+": 2, "=": 2, "-": 0.5 };

function tracksOf({ widget, scene }: WidgetProps): Track[] {
  const { latitude = "", longitude = "", degrees: [north, east] = [1, 1] } = widget;
  const at = (x = NaN, y = NaN): Position => [x * east, y * north];
  const tracks = scene.members.map((member, place) => {
    const past = place < MOST_TRACKS ? member.stretches.filter((it) => it.last >= scene.from) : [];
    const positions = past.map(({ extents }) => at(extents.get(longitude)?.last, extents.get(latitude)?.last));
    positions.push(at(numberOf(member, longitude), numberOf(member, latitude)));
    return { member, positions: positions.filter(isOnEarth) };
  });
  return tracks.filter((it) => it.positions.length);
}

function describe(tracks: Track[]): string {
  const sentences = tracks.slice(0, MOST_SPOKEN).map(({ member, positions }) => {
    const [longitude, latitude] = (positions.at(-1) ?? []).map((it) => it.toFixed(5));
    return `${member.name || "It"} ${member.isStale ? "was last" : "is"} at latitude ${latitude}, longitude ${longitude}.`;
  });
  return ["Map. The arrow keys move it.", ...sentences].join(" ");
}

export function MapView(props: WidgetProps) {
  const theme = useTheme();
  const [box, size] = useVisibleSize();
  const ground = useRef<HTMLCanvasElement>(null);
  const top = useRef<HTMLCanvasElement>(null);
  const pointer = useRef<[number, number]>(undefined);
  const [following, setFollowing] = useState<View>();
  const [chosen, setChosen] = useState<View>();

  const tracks = tracksOf(props);
  const positions = tracks.flatMap((it) => it.positions);
  const best = size && fitted(positions, size);
  if (size && best && !(following && suits(following, best, size))) setFollowing(best);
  const view = chosen ?? following;
  const { data: land } = useQuery({
    queryKey: ["outlines"],
    queryFn: async () => (await import("./outlines")).default,
    enabled: !!view && hasOutlines(view),
    staleTime: Infinity,
    structuralSharing: false,
  });
  useEffect(() => size && view && paintGround(ground.current, size, view, land), [size, view, land, theme]);
  useEffect(() => size && view && paintTracks(top.current, size, view, tracks));

  const zoom = (factor: number) => view && setChosen(zoomed(view, factor));
  const move = (right: number, down: number) => view && size && setChosen(moved(view, size, right, down));
  const onKeyDown = (event: KeyboardEvent) => {
    const [step, factor] = [STEPS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (step) move(...step);
    if (factor) zoom(factor);
    if (step || factor) event.preventDefault();
  };
  const onPointerDown = (event: PointerEvent) => {
    event.currentTarget.setPointerCapture(event.pointerId);
    pointer.current = [event.clientX, event.clientY];
  };
  const onPointerMove = ({ clientX, clientY }: PointerEvent) => {
    if (!pointer.current) return;
    move(pointer.current[0] - clientX, pointer.current[1] - clientY);
    pointer.current = [clientX, clientY];
  };
  const bar = view && scaleBar(view);

  return (
    <div ref={box} className={styles.map}>
      <div
        role="img"
        tabIndex={0}
        aria-label={describe(tracks)}
        onKeyDown={onKeyDown}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onLostPointerCapture={() => (pointer.current = undefined)}
        onDoubleClick={() => zoom(2)}
      >
        <canvas ref={ground} />
        <canvas ref={top} />
      </div>
      <div className={styles.zoom}>
        <IconButton size="small" icon={Plus} label="Zoom in" onPress={() => zoom(2)} />
        <IconButton size="small" icon={Minus} label="Zoom out" onPress={() => zoom(0.5)} />
        <IconButton size="small" icon={LocateFixed} label="Keep all in view" onPress={() => setChosen(undefined)} />
      </div>
      {bar && (
        <span className={styles.scaleBar} style={{ width: bar.pixels }}>
          {bar.label}
        </span>
      )}
      <span className={styles.credit}>
        {!tracks.length ? "No event has had a position yet" : view && hasOutlines(view) && "Made with Natural Earth"}
      </span>
    </div>
  );
}
