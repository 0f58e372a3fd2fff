//! Penstock's resources, schemas, units and invocation graphs: types only.

pub mod area;
pub mod dates;
pub mod duration;
pub mod expression;
pub mod formats;
pub mod gateway;
pub mod invocation;
pub mod kafka;
pub mod lifecycle;
pub mod pattern;
pub mod resolved;
pub mod resources;
pub mod schema;
pub mod sparql;
pub mod units;

/// For `skip_serializing_if`: what is at its default is left out, as a user would leave it out.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
