//! Which of two streams is the better, and what is true of both.

use penstock_model::{
    resources::StreamQuality,
    schema::{Field, Range},
    units::{Quantity, Unit},
};

use super::Fit;
use crate::{context::unit_of, passes::offer::Offer};

/// Best first: by accuracy, field by field, then by frequency and by latency. What is not declared is worst, and
/// equals keep their order.
pub fn sort(fits: &mut [Fit<'_>]) {
    let flaws = |fit: &Fit<'_>| -> Vec<f32> {
        let accuracies = fit.pairs.iter().map(|pair| {
            let (own, other) = (&pair.own.field, pair.other.field.quality.accuracy.as_deref()?);
            let stated = own.quality.accuracy.as_deref().and_then(|text| Quantity::parse(text).ok()?.unit);
            value_in(other, stated.or_else(|| unit_of(own)).as_ref())
        });
        let quality = quality(&fit.offer);
        let pace = [quality.hertz().map(f64::recip), quality.latency_seconds()];
        // Rounded, so that what a conversion leaves in the last digits decides nothing.
        accuracies.chain(pace).map(|flaw| flaw.map_or(f32::INFINITY, |flaw| flaw as f32)).collect()
    };
    fits.sort_by(|one, other| {
        let order = flaws(one).into_iter().zip(flaws(other)).map(|(one, other)| one.total_cmp(&other));
        order.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    });
}

pub fn quality(offer: &Offer) -> StreamQuality {
    StreamQuality { frequency: offer.frequency.clone(), latency: offer.latency.clone() }
}

/// What is true of events that come from either, in the form of the first.
pub fn either(first: &Offer, second: &Offer) -> Offer {
    let (one, other) = (quality(first), quality(second));
    let pick = |values: Option<(f64, f64)>| values.map(|(one, other)| if one <= other { first } else { second });
    let slower = pick(one.hertz().zip(other.hertz()));
    let later = pick(other.latency_seconds().zip(one.latency_seconds()));
    Offer {
        fields: first.fields.iter().zip(second.fields.iter()).map(|(first, second)| field(first, second)).collect(),
        frequency: slower.and_then(|offer| offer.frequency.clone()),
        latency: later.and_then(|offer| offer.latency.clone()),
        filtered: first.filtered || second.filtered,
        is_faster_at_times: one.hertz() != other.hertz() || second.is_faster_at_times,
        streams: first.streams.iter().chain(second.streams.iter()).cloned().collect(),
        repeats: first.repeats.clone().or_else(|| second.repeats.clone()),
        ..first.clone()
    }
}

fn field(first: &Field, second: &Field) -> Field {
    let mut it = first.clone();
    it.optional |= second.optional;
    it.range = first.range.zip(second.range).map(|(one, other)| Range {
        min: one.min.zip(other.min).map(|(one, other)| one.min(other)),
        max: one.max.zip(other.max).map(|(one, other)| one.max(other)),
    });
    if first.one_of.is_empty() || second.one_of.is_empty() {
        it.one_of.clear();
    } else {
        it.one_of.extend(second.one_of.iter().filter(|value| !first.one_of.contains(value)).cloned());
    }
    let (one, other) = (&first.quality, &second.quality);
    it.quality.accuracy = coarser(&one.accuracy, &other.accuracy).cloned();
    it.quality.precision = coarser(&one.precision, &other.precision).cloned();
    it.quality.resolution = coarser(&one.resolution, &other.resolution).cloned();
    it.fields = first.fields.iter().zip(&second.fields).map(|(first, second)| field(first, second)).collect();
    it.items = first.items.as_ref().zip(second.items.as_ref()).map(|(first, second)| field(first, second).into());
    it
}

/// `None` unless both are known, and can be compared.
fn coarser<'q>(one: &'q Option<String>, other: &'q Option<String>) -> Option<&'q String> {
    let (one, other) = one.as_ref().zip(other.as_ref())?;
    let Quantity { value, unit } = Quantity::parse(one).ok()?;
    Some(if value_in(other, unit.as_ref())? > value { other } else { one })
}

fn value_in(quantity: &str, unit: Option<&Unit>) -> Option<f64> {
    let quantity = Quantity::parse(quantity).ok()?;
    unit.map_or(quantity.unit.is_none().then_some(quantity.value), |unit| quantity.value_in(unit, true))
}
