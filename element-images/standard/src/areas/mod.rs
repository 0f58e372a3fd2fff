//! The areas of a step, indexed by polygon and by edge, so that a position meets only those that are near it.

mod boxes;

use penstock_sdk::{
    Event, Setup, SetupError, Slot, Value,
    model::area::{self, Area, Corner, Polygon},
};
use serde::Deserialize;
use smallvec::SmallVec;

use self::boxes::{Bounds, Boxes};

/// How near an edge a position counts as on it, in degrees: a thousandth of a millimetre, for rounding.
const ON_EDGE: f64 = 1e-11;

#[derive(Deserialize)]
struct Parameters {
    latitude: String,
    longitude: String,
    area: Option<Area>,
    #[serde(default)]
    areas: Vec<Named>,
    #[serde(default)]
    places: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    #[serde(alias = "id")]
    name: String,
    shape: Area,
}

type Edges = Boxes<[Corner; 2]>;

pub struct Areas {
    latitude: Slot,
    longitude: Slot,
    names: Vec<Value>,
    /// Each with the number of its area.
    polygons: Boxes<(usize, Edges)>,
}

impl Areas {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { latitude, longitude, area, mut areas, places } = setup.parameters()?;
        areas.extend(places.into_iter().chain(area.map(|shape| Named { name: String::new(), shape })));
        let polygons = areas.iter().enumerate().flat_map(|(number, area)| {
            area.shape.0.iter().map(edges).map(move |edges| (edges.bounds, (number, edges)))
        });
        Ok(Self {
            latitude: setup.slot(0, &latitude)?,
            longitude: setup.slot(0, &longitude)?,
            names: areas.iter().map(|area| area.name.as_str().into()).collect(),
            polygons: Boxes::new(polygons.collect()),
        })
    }

    pub fn position(&self, event: Event<'_>) -> Option<Corner> {
        Some([event.get(&self.longitude).as_f64()?, event.get(&self.latitude).as_f64()?])
    }

    /// The numbers of the areas that hold a position, in order.
    pub fn around(&self, [longitude, latitude]: Corner) -> SmallVec<[usize; 4]> {
        let mut found = SmallVec::new();
        // An area across the date line counts its longitudes on past 180 or -180.
        for position in [0.0, 360.0, -360.0].map(|turn| [longitude + turn, latitude]) {
            self.polygons.near(&Bounds::around([position]), &mut |(number, edges)| {
                found.extend(holds(edges, position).then_some(*number));
            });
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn name(&self, number: usize) -> Value {
        self.names.get(number).cloned().unwrap_or_default()
    }
}

fn edges(polygon: &Polygon) -> Edges {
    let edges = polygon.iter().flat_map(|ring| area::edges(ring));
    Boxes::new(edges.map(|edge| (Bounds::around(edge), edge)).collect())
}

/// From inside, a ray to the east crosses an odd number of edges, those of holes included.
fn holds(edges: &Edges, [x, y]: Corner) -> bool {
    let (mut odd, mut on_edge) = (false, false);
    edges.near(&Bounds { low: [x, y], high: [f64::INFINITY, y] }, &mut |&[[x0, y0], [x1, y1]]| {
        let leftwards = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0);
        on_edge |= x >= x0.min(x1) && leftwards.abs() <= ON_EDGE * ((x1 - x0).abs() + (y1 - y0).abs());
        odd ^= (y0 > y) != (y1 > y) && (leftwards > 0.0) == (y1 > y0);
    });
    odd || on_edge
}

#[cfg(test)]
mod tests {
    use penstock_sdk::model::{
        invocation::{StepInput, StepInvocation},
        schema::{Field, FieldType},
    };
    use serde_json::json;

    use super::*;

    fn indexed(areas: &[Area]) -> Areas {
        let areas: Vec<_> = areas.iter().map(|shape| json!({"name": "", "shape": shape})).collect();
        let with = serde_json::from_value(json!({"latitude": "x", "longitude": "x", "areas": areas})).unwrap();
        let inputs = vec![StepInput { fields: vec![Field::new("x", FieldType::Float)], ..StepInput::default() }];
        Areas::new(&Setup { step: &StepInvocation { with, inputs, ..StepInvocation::default() } }).unwrap()
    }

    /// Another method, with no index: seen from inside, a ring's corners go once around.
    fn surrounds(ring: &[Corner], [x, y]: Corner) -> bool {
        let angle = |[[x0, y0], [x1, y1]]: [Corner; 2]| {
            ((x0 - x) * (y1 - y) - (y0 - y) * (x1 - x)).atan2((x0 - x) * (x1 - x) + (y0 - y) * (y1 - y))
        };
        area::edges(ring).map(angle).sum::<f64>().abs() > 3.0
    }

    #[test]
    fn agrees_with_a_plain_search_over_jagged_overlapping_areas_with_holes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut star = || {
            let (x, y, corners) = (random.f64() * 20.0, random.f64() * 20.0, random.u32(8..60));
            let ring = |radii: std::ops::Range<f64>| {
                let corner = |number: u32| {
                    let (sin, cos) = (f64::from(number) / f64::from(corners) * std::f64::consts::TAU).sin_cos();
                    let radius = radii.start + random.f64() * (radii.end - radii.start);
                    [x + radius * cos, y + radius * sin]
                };
                (0..corners).map(corner).collect()
            };
            [1.2..3.0, 0.3..1.0].map(ring).to_vec()
        };
        let shapes: Vec<_> = (0..30).map(|_| Area(vec![star(), star()])).collect();
        let areas = indexed(&shapes);
        let mut inside = 0;
        for _ in 0..1000 {
            let position = [random.f64() * 20.0, random.f64() * 20.0];
            let holds = |rings: &Polygon| surrounds(&rings[0], position) && !surrounds(&rings[1], position);
            let expected: Vec<_> = (0..shapes.len()).filter(|number| shapes[*number].0.iter().any(holds)).collect();
            assert_eq!(areas.around(position).as_slice(), expected, "{position:?}");
            inside += expected.len();
        }
        assert!(inside > 1000);
    }

    #[test]
    fn edges_are_inside_and_an_area_may_cross_the_date_line() {
        let shapes = ["POLYGON ((0 0, 0.3 0.9, 0.6 0))", "POLYGON ((179 0, 181 0, 181 1, 179 1))"];
        let areas = indexed(&shapes.map(|text| Area::read(&json!(text)).unwrap()));
        for position in [[0.0, 0.0], [0.3, 0.9], [0.2, 0.0], [0.1, 0.3], [0.5, 0.3]] {
            assert_eq!(areas.around(position).as_slice(), [0], "{position:?}");
        }
        for position in [[179.5, 0.5], [-179.5, 0.5], [-180.0, 1.0]] {
            assert_eq!(areas.around(position).as_slice(), [1], "{position:?}");
        }
        for position in [[0.1, 0.9], [-0.1, 0.0], [0.099999, 0.3], [-178.9, 0.5], [1e300, -1e300]] {
            assert!(areas.around(position).is_empty(), "{position:?}");
        }
    }
}
