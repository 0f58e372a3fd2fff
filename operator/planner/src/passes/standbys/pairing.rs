//! Pairs the fields that a pipeline uses of its stream with those of a standby.

use std::collections::HashMap;

use penstock_model::{
    invocation::{Origin, TimeRules},
    schema::{Field, FieldType},
};

use super::{Fit, Misfit};
use crate::{
    context::unit_of,
    knowledge::{Knowledge, Term},
    lineage::outline,
    passes::{liveness::Needs, matching::converted_range, node::Reading, offer::Offer},
    wording::{a, list},
};

/// What a pipeline needs of a stream step.
pub struct Wanted<'a> {
    pub step: String,
    pub reading: Reading<'a>,
    pub offer: Offer,
    /// The fields that hold values, each with whether it is used.
    leaves: Vec<(Leaf, bool)>,
}

/// A field that is no object. It is optional also if an object around it is.
#[derive(Clone)]
pub struct Leaf {
    /// Its full name.
    pub name: String,
    pub field: Field,
}

/// A used field, and the standby's that stands for it.
pub struct Pair {
    pub own: Leaf,
    pub other: Leaf,
}

fn leaves(fields: &[Field], prefix: &str, optional: bool) -> Vec<Leaf> {
    let inside = |field: &Field| {
        let (name, optional) = (format!("{prefix}{}", field.name), optional || field.optional);
        match field.r#type {
            FieldType::Object => leaves(&field.fields, &format!("{name}."), optional),
            _ => vec![Leaf { name, field: Field { optional, ..field.clone() } }],
        }
    };
    fields.iter().flat_map(inside).collect()
}

impl<'a> Wanted<'a> {
    pub fn new(step: &str, reading: Reading<'a>, offer: Offer, needs: &Needs) -> Self {
        let mut needs = needs.clone();
        needs.add(offer.key.fields().iter().chain(&offer.time.member));
        let leaves = leaves(&offer.fields, "", false).into_iter().map(|leaf| (needs.includes(&leaf.name), leaf));
        Self { step: step.to_owned(), reading, leaves: leaves.map(|(is_used, leaf)| (leaf, is_used)).collect(), offer }
    }

    /// In the unit of [`crate::limits::STANDBY_EFFORT`].
    pub fn effort(&self, other: &Offer) -> usize {
        let with_meaning = self.leaves.iter().filter(|(leaf, _)| leaf.field.means.is_some()).count();
        1 + (1 + with_meaning) * (self.leaves.len() + leaves(&other.fields, "", false).len()) / 100
    }

    pub(super) fn fit(
        &self,
        reading: Reading<'a>,
        offer: Offer,
        knowledge: &Knowledge,
        may_mend: bool,
    ) -> Result<Fit<'a>, Vec<Misfit>> {
        let (own, key, other_key) = (&self.offer, self.offer.key.fields(), offer.key.fields());
        if (&reading.transport, reading.broker) == (&self.reading.transport, self.reading.broker) {
            return Err(Misfit::all("it is on the same topic"));
        } else if offer.time.idle_after.is_none() {
            return Err(Misfit::all("it has `idleAfter: never`, so its silence would hold up the pipeline"));
        } else if key.len() != other_key.len() {
            return Err(Misfit::all(&format!("its key is {}, not {}", list(other_key, "and"), list(key, "and"))));
        } else if !own.time.member.is_empty() && (own.time.member != key || offer.time.member != other_key) {
            let misfit = Misfit::new("its members do not have clocks of their own");
            return Err(vec![misfit.advise("give both streams the same `time.per`")]);
        }
        let others = leaves(&offer.fields, "", false);
        let search = Counterparts {
            wanted: self,
            offer: &offer,
            by_name: others.iter().map(|leaf| (leaf.name.as_str(), leaf)).collect(),
            meanings: others.iter().filter_map(|leaf| Some((meaning(leaf, knowledge)?, leaf))).collect(),
            knowledge,
        };
        let (mut pairs, mut misfits) = (Vec::new(), Vec::new());
        for (leaf, _) in self.leaves.iter().filter(|(_, is_used)| *is_used) {
            let pair = search.of(leaf).map(|other| Pair { own: leaf.clone(), other: other.clone() });
            match pair.and_then(|pair| pair.check(may_mend, key.contains(&leaf.name)).map(|()| pair)) {
                Ok(pair) => pairs.push(pair),
                Err(misfit) => misfits.push(misfit),
            }
        }
        if !misfits.is_empty() {
            return Err(misfits);
        }
        let TimeRules { field, member, .. } = own.time.clone();
        let form = Offer {
            fields: mended(&own.fields, "", &by_own_name(&pairs)).0.into(),
            key: own.key.clone(),
            time: TimeRules { field, member, ..offer.time.clone() },
            encoding: own.encoding,
            ..offer.clone()
        };
        Ok(Fit { reading, offer, pairs, form })
    }
}

fn meaning(leaf: &Leaf, knowledge: &Knowledge) -> Option<Term> {
    knowledge.term(leaf.field.means.as_deref()?).ok()
}

struct Counterparts<'s> {
    wanted: &'s Wanted<'s>,
    offer: &'s Offer,
    by_name: HashMap<&'s str, &'s Leaf>,
    meanings: Vec<(Term, &'s Leaf)>,
    knowledge: &'s Knowledge,
}

impl<'s> Counterparts<'s> {
    /// Time and key go by their roles, and any other field by its meaning, or else by its name.
    fn of(&self, leaf: &Leaf) -> Result<&'s Leaf, Misfit> {
        let (own, name) = (&self.wanted.offer, &leaf.name);
        let named = |name: &String| self.by_name.get(name.as_str()).copied();
        if own.time.field.as_ref() == Some(name) {
            let time = self.offer.time.field.as_ref().and_then(named);
            return time.ok_or_else(|| Misfit::new(format!("it has no time field to stand for `{name}`")));
        }
        if let Some(place) = own.key.fields().iter().position(|part| part == name) {
            let key = self.offer.key.fields();
            let is_elsewhere = key.iter().position(|part| part == name).is_some_and(|other| other != place);
            return key.get(place).and_then(named).filter(|_| !is_elsewhere).ok_or_else(|| {
                Misfit::new(format!("its key is {}, not {}", list(key, "and"), list(own.key.fields(), "and")))
                    .advise("list the same things in the same order")
            });
        }
        let missing = |why: String| {
            Misfit::new(why).advise(format!(
                "give `{name}` and its counterpart the same `means`, or `project` it away if the pipeline needs none"
            ))
        };
        let Some((term, written)) = meaning(leaf, self.knowledge).zip(leaf.field.means.as_ref()) else {
            return named(name).ok_or_else(|| missing(format!("it has no field `{name}`")));
        };
        let alike: Vec<_> = self.meanings.iter().filter(|(other, _)| self.knowledge.is_a(other, &term)).collect();
        match (alike.as_slice(), named(name)) {
            (_, Some(same)) if alike.iter().any(|(_, other)| other.name == *name) => Ok(same),
            ([], Some(same)) if same.field.means.is_none() => Ok(same),
            ([], _) => {
                let waiting = self.meanings.iter().any(|(other, _)| !self.knowledge.knows(other));
                Err(Misfit { waiting, ..missing(format!("none of its fields means `{written}`, as `{name}` does")) })
            }
            ([(meant, only)], _) if self.served_by(meant) == 1 => Ok(only),
            _ => {
                let names = list(alike.iter().map(|(_, other)| &other.name), "or");
                Err(Misfit::new(format!("the meaning `{written}` does not tell whether {names} stands for `{name}`"))
                    .advise("give the fields narrower meanings, or the same name"))
            }
        }
    }

    /// For how many of the stream's own fields one with this meaning could stand.
    fn served_by(&self, meant: &Term) -> usize {
        let terms = self.wanted.leaves.iter().filter_map(|(leaf, _)| meaning(leaf, self.knowledge));
        terms.filter(|term| self.knowledge.is_a(meant, term)).count()
    }
}

impl Pair {
    pub fn needs_conversion(&self) -> bool {
        unit_of(&self.own.field) != unit_of(&self.other.field)
    }

    pub fn needs_cast(&self) -> bool {
        self.own.field.r#type != self.other.field.r#type
    }

    /// Whether the standby's value can be brought to the form of the stream's own. A key must be in that form already,
    /// since members' clocks go by the values as they came.
    fn check(&self, may_mend: bool, is_key: bool) -> Result<(), Misfit> {
        let (own, other) = (&self.own.field, &self.other.field);
        let differ = |describe: &dyn Fn(&Field) -> String| {
            let (name, other_name) = (&self.own.name, &self.other.name);
            Err(Misfit::new(format!("its `{other_name}` is {}, but `{name}` is {}", describe(other), describe(own))))
        };
        let can_mend = own.r#type == FieldType::Float && other.r#type.is_number() && !is_key;
        let converts = unit_of(own).zip(unit_of(other)).is_some_and(|(own, other)| other.converts_to(&own));
        if self.needs_cast() && !can_mend {
            differ(&|it| a(it.r#type))
        } else if own.difference != other.difference {
            differ(&|it| a(if it.difference { "difference" } else { "level" }))
        } else if self.needs_conversion() && !(converts && can_mend) {
            differ(&|it| {
                a(it.r#type) + &it.unit.as_ref().map_or(" without a unit".into(), |unit| format!(" in `{unit}`"))
            })
        } else if outline(own.items.as_deref()) != outline(other.items.as_deref()) {
            Err(Misfit::new(format!("the items of its `{}` differ from those of `{}`", self.other.name, self.own.name))
                .advise("names, types and units inside a list are not mended"))
        } else if !may_mend && (self.needs_cast() || self.needs_conversion() || self.own.name != self.other.name) {
            Err(Misfit::new(format!(
                "its `{}` would have to be mended to stand for `{}`",
                self.other.name, self.own.name
            ))
            .advise("leave out `mediation: none`"))
        } else {
            Ok(())
        }
    }

    /// The stream's own field, with what is true of the standby's values.
    fn field(&self, own: &Field) -> Field {
        let Field { optional, mut range, mut one_of, quality, items, .. } = self.other.field.clone();
        if let Some(unit) = unit_of(own).filter(|_| self.needs_conversion()) {
            (range, one_of) = (range.and_then(|range| converted_range(range, &self.other.field, &unit)), Vec::new());
        }
        Field { optional, range, one_of, quality, items, ..own.clone() }
    }
}

pub fn by_own_name(pairs: &[Pair]) -> HashMap<&str, &Pair> {
    pairs.iter().map(|pair| (pair.own.name.as_str(), pair)).collect()
}

/// A stream's fields as a standby fills them, and where each gets its value. One that is not used stays null.
pub fn mended(fields: &[Field], prefix: &str, pairs: &HashMap<&str, &Pair>) -> (Vec<Field>, Vec<Origin>) {
    let one = |field: &Field| {
        let name = format!("{prefix}{}", field.name);
        match pairs.get(name.as_str()) {
            _ if field.r#type == FieldType::Object => {
                let (fields, origins) = mended(&field.fields, &format!("{name}."), pairs);
                (Field { fields, ..field.clone() }, Origin::Object(origins))
            }
            Some(pair) => (pair.field(field), Origin::Field { input: 0, name: pair.other.name.clone() }),
            None => (Field { optional: true, ..field.clone() }, Origin::Computed(0)),
        }
    };
    fields.iter().map(one).unzip()
}
