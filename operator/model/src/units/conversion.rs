//! Converting values from one unit to another.

use std::cmp::Ordering;

use super::ratio::{Ratio, gcd};

/// Whole numbers below this are exact in a float.
const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// Numbers this close, relative to their size, differ only by rounding.
const TOLERANCE: f64 = 1e-12;

/// Takes `x` to `(x * times + plus) / over`. The three are whole numbers where the units allow it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    times: f64,
    plus: f64,
    over: f64,
}

impl Conversion {
    pub const IDENTITY: Self = Self { times: 1.0, plus: 0.0, over: 1.0 };

    pub(super) fn new(factor: Ratio, offset: Ratio) -> Option<Self> {
        if offset.above == 0.0 && compare(factor.value(), 1.0).is_eq() {
            return Some(Self::IDENTITY);
        }
        let common = gcd(factor.below, offset.below);
        let (for_factor, for_offset) = (offset.below / common, factor.below / common);
        let (times, plus, over) = (factor.above * for_factor, offset.above * for_offset, factor.below * for_factor);
        (times.is_normal() && plus.is_finite() && over.is_normal()).then_some(Self { times, plus, over })
    }

    /// `times`, `plus` and `over`, for whoever converts in another language.
    pub fn terms(&self) -> [f64; 3] {
        [self.times, self.plus, self.over]
    }

    pub fn is_identity(&self) -> bool {
        *self == Self::IDENTITY
    }

    /// Converts a value. One with few decimals is taken as that decimal, not as the float nearest to it, and the
    /// result is rounded only once: 98.6 °F is the very float that `37` is.
    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        for shift in [1.0, 1e3, 1e6, 1e9] {
            let digits = (value * shift + 0.5f64.copysign(value)) as i64 as f64;
            let (product, plus, over) = (digits * self.times, self.plus * shift, self.over * shift);
            if product.abs() + plus.abs() >= EXACT || over >= EXACT {
                break;
            }
            if digits / shift == value {
                return (product + plus) / over;
            }
        }
        let result = (value * self.times + self.plus) / self.over;
        // The product can overflow where the result does not.
        if result.is_finite() { result } else { value * (self.times / self.over) + self.plus / self.over }
    }
}

/// Orders two numbers, and takes those for equal that only rounding tells apart. For checking limits.
pub fn compare(first: f64, second: f64) -> Ordering {
    let close = (first - second).abs() <= TOLERANCE * first.abs().min(second.abs());
    if close { Ordering::Equal } else { first.total_cmp(&second) }
}
