/** Natural Earth's countries at 1:50 million, which are in the public domain. Loaded only for a map that needs them. */

import { feature } from "topojson-client";
import type { GeometryCollection, Topology } from "topojson-specification";
import text from "world-atlas/countries-50m.json?raw";

const world = JSON.parse(text) as Topology<{ countries: GeometryCollection }>;

export default feature(world, world.objects.countries);
