//! A producer at another site: `river host --manifests stream.yaml ...` offers a gauge's readings to any pipeline.

use penstock_element::prelude::*;

/// Reads the level of a river once a second.
#[derive(Element)]
struct RiverGauge {
    #[output]
    out: Fixed<Reading>,
    #[skip]
    last_second: i64,
}

#[derive(Fields)]
struct Reading {
    time: Timestamp,
    #[field(unit = "m")]
    level: f64,
}

impl Source for RiverGauge {
    /// In place of a sensor: 2 m, and a wave of 3 m every five seconds.
    fn poll(&mut self, timer: &mut Timer) -> Result {
        let (time, second) = (timer.time(), timer.time().as_second());
        if std::mem::replace(&mut self.last_second, second) == second {
            return Ok(());
        }
        timer.emit(&self.out, Reading { time, level: if second % 5 == 0 { 3.0 } else { 2.0 } })
    }
}

fn main() -> ExitCode {
    penstock_element::main::<RiverGauge>()
}
