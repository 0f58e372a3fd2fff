//! Tells whether a position is in an area or a circle. It converts angles itself, so that events go on as they came.

use penstock_sdk::{Element, Event, Failure, Output, Setup, SetupError, conversion, model::units::Conversion};
use serde::Deserialize;

use crate::{areas::Areas, circles::Circles, membership, sphere::Position};

pub struct InPlace {
    areas: Areas,
    circles: Option<Circles>,
    /// For the longitude, and for the latitude.
    to_degrees: [Conversion; 2],
}

#[derive(Deserialize)]
struct Parameters {
    latitude: String,
    longitude: String,
    #[serde(default)]
    center: Vec<Point>,
    #[serde(default)]
    around: Vec<Point>,
    radius: Option<f64>,
}

#[derive(Deserialize)]
struct Point {
    latitude: f64,
    longitude: f64,
}

impl Element for InPlace {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { latitude, longitude, center, around, radius } = setup.parameters()?;
        let centres = center.iter().chain(&around).map(|point| Position::from_degrees(point.latitude, point.longitude));
        let to_degrees = |name| conversion(setup.field(0, name)?.unit.as_deref().unwrap_or("deg"), "deg", false);
        Ok(Self {
            areas: Areas::new(setup)?,
            circles: radius.map(|radius| Circles::new(centres.collect(), radius)),
            to_degrees: [to_degrees(&longitude)?, to_degrees(&latitude)?],
        })
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        let is_inside = self.areas.position(event).is_some_and(|position| {
            let [longitude, latitude] = [0, 1].map(|axis| self.to_degrees[axis].apply(position[axis]));
            let holds =
                |circles: &Circles| circles.around(Position::from_degrees(latitude, longitude)).next().is_some();
            self.circles.as_ref().is_some_and(holds) || !self.areas.around([longitude, latitude]).is_empty()
        });
        membership::emit(is_inside, event, out)
    }
}
