//! Circles of one radius on the Earth, indexed so that finding those around a position is one look-up.

use std::f64::consts::PI;

use foldhash::HashMap;

use crate::sphere::{EARTH_RADIUS, Position};

/// The index cuts the space around the unit sphere into cubes, which has no seam at the poles or the date line.
pub struct Circles {
    centres: Vec<Position>,
    radius: f64,
    cube_size: f64,
    /// The circles that may reach into each cube, in order.
    cubes: HashMap<[i32; 3], Vec<usize>>,
}

impl Circles {
    pub fn new(centres: Vec<Position>, radius: f64) -> Self {
        // No chord is longer than its arc. The margin, of some centimetres, is for rounding.
        let reach = (radius / EARTH_RADIUS).clamp(0.0, PI) + 1e-8;
        let cube_size = 2.0 * reach;
        let mut cubes = HashMap::<_, Vec<_>>::default();
        for (index, centre) in centres.iter().enumerate() {
            let spanned = |axis: f64| cube(axis - reach, cube_size)..=cube(axis + reach, cube_size);
            let [xs, ys, zs] = centre.on_unit_sphere().map(spanned);
            for x in xs {
                for y in ys.clone() {
                    zs.clone().for_each(|z| cubes.entry([x, y, z]).or_default().push(index));
                }
            }
        }
        Self { centres, radius, cube_size, cubes }
    }

    /// The numbers of the circles that hold a position, in order.
    pub fn around(&self, position: Position) -> impl Iterator<Item = usize> {
        let near = self.cubes.get(&position.on_unit_sphere().map(|axis| cube(axis, self.cube_size)));
        near.into_iter().flatten().copied().filter(move |&index| self.holds(index, position))
    }

    /// Those that hold `inside` but not `outside`.
    pub fn between(&self, inside: Position, outside: Position) -> impl Iterator<Item = usize> {
        self.around(inside).filter(move |&index| !self.holds(index, outside))
    }

    fn holds(&self, index: usize, position: Position) -> bool {
        position.metres_to(self.centres[index]) <= self.radius
    }
}

fn cube(coordinate: f64, size: f64) -> i32 {
    (coordinate / size).floor() as i32
}
