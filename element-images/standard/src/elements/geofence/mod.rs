use penstock_sdk::{Event, Failure, Group, Output, Setup, SetupError, Slot, Stateful, Value};
use serde::Deserialize;

use crate::{circles::Circles, sphere::Position};

pub struct Geofence {
    latitude: Slot,
    longitude: Slot,
    circles: Circles,
    /// The IRI of each circle's place.
    places: Vec<Value>,
    operation: Operation,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Operation {
    Enter,
    Leave,
}

#[derive(Deserialize)]
struct Parameters {
    latitude: String,
    longitude: String,
    center: Vec<Place>,
    radius: f64,
    operation: Operation,
}

#[derive(Deserialize)]
struct Place {
    id: String,
    latitude: f64,
    longitude: f64,
}

impl Stateful for Geofence {
    /// The group's last position. Unlike a list of the places that it is in, that outlives a change to the places.
    type State = Option<Position>;
    type Item = ();

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { latitude, longitude, center, radius, operation } = setup.parameters()?;
        let centres = center.iter().map(|place| Position::from_degrees(place.latitude, place.longitude));
        Ok(Self {
            latitude: setup.slot(0, &latitude)?,
            longitude: setup.slot(0, &longitude)?,
            circles: Circles::new(centres.collect(), radius),
            places: center.iter().map(|place| place.id.as_str().into()).collect(),
            operation,
        })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let degrees = event.get(&self.latitude).as_f64().zip(event.get(&self.longitude).as_f64());
        let Some(now) = degrees.map(|(latitude, longitude)| Position::from_degrees(latitude, longitude)) else {
            return Ok(());
        };
        let (inside, outside) = match (group.state.replace(now), self.operation) {
            (None, _) => return Ok(()),
            (Some(before), Operation::Enter) => (now, before),
            (Some(before), Operation::Leave) => (before, now),
        };
        self.circles
            .between(inside, outside)
            .try_for_each(|index| out.emit(0, event.values, &self.places[index..=index]))
    }
}
