//! Finds in a join's conditions its key, and how far apart in time two events can be.

use penstock_model::duration::Duration;

use super::{
    check::check,
    scope::Relation,
    term::{Form, Term},
};
use crate::{context::unit_of, expression::Wanted};

/// The objects in which the step `join` gives the two events of a pair.
pub const SIDES: [&str; 2] = ["left", "right"];

/// A term that reads only one side of the pairs, as that side would have it.
fn on_side(term: &Term, side: usize) -> Option<Term> {
    let inside = |it: &Term| {
        let field = it.as_field()?.strip_prefix(SIDES[side]).and_then(|rest| rest.strip_prefix('.'));
        Some(field.map(|field| it.held_in(field)).ok_or_else(Vec::new))
    };
    term.replace(&inside).ok().filter(|_| !term.find(&|form| matches!(form, Form::Field(_))).is_empty())
}

/// The two sides of an equation, if equal values of theirs are equal keys.
pub fn key(condition: &Term, sides: &[Relation; 2]) -> Option<[Term; 2]> {
    let (Form::Infix("=="), [one, other]) = (&condition.form, &*condition.parts) else { return None };
    let split = |left, right| Some([on_side(left, 0)?, on_side(right, 1)?]);
    let key = split(one, other).or_else(|| split(other, one))?;
    let result = |side: usize| check(&key[side], &sides[side].offer.fields, Wanted::default()).0;
    let (left, right) = (result(0)?, result(1)?);
    (left.r#type == right.r#type && left.fields.is_empty() && left.items.is_none() && unit_of(&left) == unit_of(&right))
        .then_some(key)
}

/// How far apart in time the conditions let the events of a pair be, if they say so for both orders.
pub fn reach<'t>(conditions: impl Iterator<Item = &'t Term>, pairs: &Relation) -> Option<Duration> {
    // How much later than the other each side's event can be.
    let mut ahead = [None::<i64>; 2];
    for condition in conditions {
        let (Form::Infix(operator), [left, right]) = (&condition.form, &*condition.parts) else { continue };
        let signs: &[i64] = match *operator {
            "<" | "<=" => &[1],
            ">" | ">=" => &[-1],
            "==" => &[1, -1],
            _ => &[],
        };
        for &sign in signs {
            let mut sum = Sum::default();
            let is_linear = sum.add(left, sign, pairs).and_then(|()| sum.add(right, -sign, pairs)).is_some();
            if let ([(1, later), (-1, earlier)] | [(-1, earlier), (1, later)], true) = (sum.times.as_slice(), is_linear)
                && later != earlier
            {
                ahead[*later] = Some(ahead[*later].map_or(sum.slack, |known| known.min(sum.slack)));
            }
        }
    }
    Duration::from_nanos(ahead[0]?.max(ahead[1]?).max(0))
}

/// A condition in the form: the sum of these events' times is at most `slack`.
#[derive(Default)]
struct Sum {
    /// The sign and the side of each.
    times: Vec<(i64, usize)>,
    slack: i64,
}

impl Sum {
    fn add(&mut self, term: &Term, sign: i64, pairs: &Relation) -> Option<()> {
        match (&term.form, &*term.parts) {
            (Form::Duration(duration), _) => self.slack = self.slack.checked_sub(sign * duration.nanos())?,
            (Form::Field(name), _) => {
                self.slack = self.slack.checked_add(pairs.lag(term)?)?;
                self.times.push((sign, SIDES.iter().position(|side| name.starts_with(side))?));
            }
            (Form::Infix(operator @ ("+" | "-")), [left, right]) => {
                self.add(left, sign, pairs)?;
                self.add(right, if *operator == "+" { sign } else { -sign }, pairs)?;
            }
            (Form::Made { template: "-#0", .. }, [inner]) => self.add(inner, -sign, pairs)?,
            _ => return None,
        }
        Some(())
    }
}
