//! The functions that every aggregating element offers, and the two ways of keeping a window for them.
//!
//! A [`Moving`] window keeps its samples, since they leave one by one. A [`Tally`] is emitted whole, so it keeps
//! only a summary unless a function needs the values themselves. Both give results that depend on nothing but the
//! values in the window.

mod bags;
pub mod exact;
mod extreme;
mod functions;
mod moving;
mod ranks;
mod scheduled;
mod summary;
mod tally;

pub use extreme::{Lowest, from_ordinal, ordinal};
pub use moving::Moving;
use penstock_sdk::{Setup, SetupError, Slot, Value, model::schema::FieldType};
pub use scheduled::{Schedule, Scheduled, Window};
use serde::Deserialize;
use smallvec::SmallVec;
pub use summary::Sample;
pub use tally::{Held, Tally};

use self::functions::Function;

/// The values that an element computes for one event.
pub type Computed = SmallVec<[Value; 8]>;

/// The `fields`, `functions` and `also` of a step.
pub struct Aggregation {
    columns: Vec<Column>,
}

struct Column {
    name: String,
    slot: Slot,
    r#type: FieldType,
    /// Each function, with the percentile that it may ask for.
    results: Vec<(Function, f64)>,
    needs: Needs,
}

/// What has to be kept up for the chosen functions.
#[derive(Clone, Copy)]
pub struct Needs {
    sum: bool,
    squares: bool,
    min: bool,
    max: bool,
    course: bool,
    area: bool,
    rise: bool,
    ranks: bool,
    distinct: bool,
}

impl Needs {
    fn of(results: &[(Function, f64)]) -> Self {
        use Function::*;
        let any = |these: &[Function]| results.iter().any(|(function, _)| these.contains(function));
        Self {
            sum: any(&[Sum, Avg, Stddev]),
            squares: any(&[Stddev]),
            min: any(&[Min]),
            max: any(&[Max]),
            course: any(&[First, Last, TimeAvg, Delta, Rate]),
            area: any(&[TimeAvg]),
            rise: any(&[Delta, Rate]),
            ranks: any(&[Median, Percentile]),
            distinct: any(&[CountDistinct]),
        }
    }

    fn values(self) -> bool {
        self.ranks || self.distinct
    }

    /// Whether the last value before a window bears on it.
    fn earlier_value(self) -> bool {
        self.area || self.rise
    }
}

#[derive(Deserialize)]
struct Parameters {
    fields: Vec<String>,
    functions: Vec<Function>,
    percentile: f64,
    #[serde(default)]
    also: Vec<Further>,
}

/// One more result, of one field.
#[derive(Deserialize)]
struct Further {
    field: String,
    function: Function,
    percentile: Option<f64>,
}

impl Aggregation {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { fields, functions, percentile, also } = setup.parameters()?;
        if fields.is_empty() {
            return Err(SetupError::Invalid("`fields` is empty; name at least one field to aggregate".to_owned()));
        }
        let all = || functions.iter().map(|function| (*function, percentile)).collect();
        let further = also.chunk_by(|one, next| one.field == next.field).filter_map(|run| {
            let results = run.iter().map(|it| (it.function, it.percentile.unwrap_or(percentile)));
            Some((run.first()?.field.clone(), results.collect()))
        });
        let column = |(name, results): (String, Vec<(Function, f64)>)| {
            let (slot, r#type) = (setup.slot(0, &name)?, setup.field(0, &name)?.r#type);
            Ok(Column { name, slot, r#type, needs: Needs::of(&results), results })
        };
        let columns = fields.into_iter().map(|name| (name, all())).chain(further).map(column);
        Ok(Self { columns: columns.collect::<Result<_, SetupError>>()? })
    }

    #[inline]
    fn needs(&self, column: usize) -> Needs {
        self.columns[column].needs
    }
}
