//! The parameters by which a context, or a user, stops an element's clock.

use penstock_sdk::{Evaluator, Event, Failure, Setup, SetupError, model::expression::Expression};
use serde::Deserialize;

pub struct Pausing {
    pause_if: Option<Evaluator>,
    notice_if: Option<Evaluator>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    pause_if: Option<Expression>,
    notice_if: Option<Expression>,
}

impl Pausing {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { pause_if, notice_if } = setup.parameters()?;
        let evaluator = |given: Option<Expression>| given.map(|it| setup.evaluator(0, &it)).transpose();
        Ok(Self { pause_if: evaluator(pause_if)?, notice_if: evaluator(notice_if)? })
    }

    #[inline]
    pub fn pauses(&self, event: Event<'_>) -> Result<bool, Failure> {
        self.pause_if.as_ref().map_or(Ok(false), |it| it.holds(event.values))
    }

    /// Whether the event is no reading, and only tells that a pause begins or is over.
    #[inline]
    pub fn is_notice(&self, event: Event<'_>) -> Result<bool, Failure> {
        self.notice_if.as_ref().map_or(Ok(false), |it| it.holds(event.values))
    }
}
