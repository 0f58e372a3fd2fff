//! How many pods a stage should have: quickly more when it falls behind, slowly fewer when it keeps up.

use std::time::Duration;

use super::subject::Stage;

const BEHIND_SECONDS: f64 = 10.0;
const CAUGHT_UP_SECONDS: f64 = 1.0;
/// Tasks move, and restore their state, before a lag says anything about the new number.
const SETTLING: Duration = Duration::from_secs(30);
const CALM: Duration = Duration::from_secs(120);
/// A pod that is needed again within this was taken away too soon, so the next goes only after twice the calm.
const REGRET: Duration = Duration::from_secs(600);
const MAX_REGRETS: u32 = 5;

#[derive(Default)]
pub struct Scaler {
    /// Until the stage has that number.
    wish: Option<u32>,
    settling: Duration,
    calm: Duration,
    since_shrinking: Option<Duration>,
    regrets: u32,
}

impl Scaler {
    /// `behind` is the seconds of work that wait; `None` unless every task is at work and heard.
    pub fn follow(&mut self, stage: &Stage, behind: Option<f64>, elapsed: Duration) -> Option<u32> {
        let (min, max) = (stage.min_replicas, stage.max_replicas);
        self.wish = self.wish.filter(|wish| *wish != stage.replicas && (min..=max).contains(wish));
        self.since_shrinking = self.since_shrinking.map(|since| since + elapsed);
        if self.since_shrinking.take_if(|since| *since > REGRET).is_some() {
            self.regrets = 0;
        }
        let Some(behind) = behind.filter(|_| self.wish.is_none()) else { return self.wish };
        self.settling = self.settling.saturating_sub(elapsed);
        self.calm = if behind < CAUGHT_UP_SECONDS { self.calm + elapsed } else { Duration::ZERO };

        // A stage that reads nothing at all is held up by something that more pods would not mend.
        if behind > BEHIND_SECONDS && behind.is_finite() && self.settling.is_zero() && stage.replicas < max {
            self.regrets = MAX_REGRETS.min(self.regrets + u32::from(self.since_shrinking.take().is_some()));
            (self.wish, self.settling) = (Some(max.min(stage.replicas.saturating_mul(2))), SETTLING);
        } else if self.calm >= CALM * (1 << self.regrets) && stage.replicas > min {
            self.since_shrinking = Some(Duration::ZERO);
            (self.wish, self.settling, self.calm) = (Some(stage.replicas - 1), SETTLING, Duration::ZERO);
        }
        self.wish
    }
}
