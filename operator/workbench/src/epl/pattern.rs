//! Patterns as joins. Esper's own `pattern` cannot choose among matches, and reports them in no certain order.

use FieldType::{Boolean, Integer, Timestamp};
use penstock_model::{
    duration::Duration,
    expression::Expression,
    pattern::{Pattern, Shape},
    schema::FieldType,
};
use serde::Deserialize;

use super::{
    Exact, Flow, Module, Step, clause, micros,
    row::{Cell, Parts, Row},
    span,
    stateless::NewField,
    syntax,
    term::Term,
    turns::{Arrival, same_group, side},
};

/// Esper plans a join for every order of its streams.
const MOST_PARTS: usize = 6;

#[derive(Deserialize)]
struct Parameters {
    r#match: Pattern,
    within: Duration,
    select: String,
    consume: String,
    having: Option<Expression>,
    #[serde(default)]
    fields: Vec<NewField>,
    causes: bool,
}

/// In the statement that searches, the event of part `n` is `_pn`, and what has just come is `_e`.
struct Search<'s, 'a> {
    step: &'s Step<'a>,
    pattern: &'s Pattern,
    merged: &'s str,
    within: i64,
    /// The parts that are no `not`.
    matched: Vec<usize>,
    /// Pairs of parts of which the first comes before the second.
    order: Vec<(usize, usize)>,
}

impl<'a> Module<'a> {
    pub(super) fn pattern(&mut self, step: &Step<'a>) -> Exact<()> {
        step.check_times()?;
        let Parameters { r#match: pattern, within, select, consume, having, fields, causes } = step.parameters()?;
        let (within, mut order) = (micros(within)?, Vec::new());
        parts_of(&pattern.shape, &mut order)?;
        let matched: Vec<_> = (0..pattern.parts.len()).filter(|part| !pattern.parts[*part].negated).collect();
        if causes {
            return Err("it names its `causes`, by ids that only Penstock works out".into());
        } else if pattern.parts.iter().any(|part| part.times.is_some()) {
            return Err("it repeats a part with `times`".into());
        } else if matched.len() > MOST_PARTS {
            return Err(format!("it has more than {MOST_PARTS} parts besides its `not`s"));
        }
        let mut search = Search { step, pattern: &pattern, merged: "", within, matched, order };
        let count = step.inputs.len();
        let deadlines = (0..count).map(|input| Arrival { input, rank: count + input, side: None, delay: within });
        let arrivals: Vec<_> = (0..count).map(Arrival::of).chain(deadlines.filter(|_| search.waits())).collect();
        let merged = self.merge(step, &arrivals)?;
        search.merged = &merged.name;

        let inputs: Vec<_> = step.inputs.iter().map(|input| input.fields).collect();
        let of_match = pattern.fields(&inputs);
        let found = Row { fields: &of_match, cell: search.cell(search.matched.iter().copied()) };
        let held_part = |&part: &usize| side(inputs[pattern.parts[part].input], part, |column| column).cell;
        let events: Vec<_> = search.matched.iter().map(held_part).collect();
        let held = Row { fields: &of_match, cell: Cell::Object(None, events.clone()) };

        // Esper fills a named window before it takes the next event, so that one finds these events consumed.
        let matches = self.name(&format!("{}_matches", step.it.name));
        let keys = step.keys(0)?.into_iter().enumerate().map(|(part, (_, kind))| Cell::of(format!("_key{part}"), kind));
        let group: Vec<_> = keys.collect();
        let mut own =
            vec![("_time".to_owned(), "_e._time".to_owned()), ("_start".to_owned(), search.extreme("min", "_time"))];
        own.extend(search.matched.iter().map(|part| (format!("_used{part}"), format!("_p{part}._place"))));
        let others = group.iter().chain([&held.cell]).flat_map(Cell::columns);
        let declared = own.iter().map(|(name, _)| (name.as_str(), Integer)).chain(others);
        let declared: Vec<_> = declared.map(|(name, kind)| format!("{name} {}", syntax::type_name(kind))).collect();
        self.write(format!("create window {matches}{} ({})", span(within), declared.join(", ")));

        let mut columns: Vec<_> = own.iter().map(|(name, value)| format!("{value} as {name}")).collect();
        columns.extend((0..group.len()).map(|part| format!("_e._key{part} as _key{part}")));
        columns.extend(held.cell.filled_by(&found.cell)?);
        let mut conditions = search.conditions()?;
        conditions.extend(having.map(|having| condition(&having, &found)).transpose()?);
        if consume == "once" {
            let is_used = |part| format!("_m._used{part} in ({})", search.each("_place").join(", "));
            let any = search.matched.iter().map(is_used).collect::<Vec<_>>().join(" or ");
            conditions.push(format!("not exists (select * from {matches} as _m where {any})"));
        }
        let rest = format!("{}{}{}", search.streams(), clause("where", conditions), search.choice(&select));
        self.write(format!("insert into {matches}\nselect {}\n{rest}", columns.join(", ")));

        let terms = fields.iter().map(|field| Term::compile(&field.expression, &held)).collect::<Exact<Vec<_>>>()?;
        let bounds = ["_start", "_time"].map(|time| Cell::of(format!("Math.floorDiv({time}, 1000L)"), Timestamp));
        let results = if terms.is_empty() { events } else { terms.iter().map(Term::cell).collect() };
        let parts = Parts { inputs: Vec::new(), group, computed: [&bounds[..], &results].concat() };
        let rest = format!("from {matches}{}", clause("where", terms.iter().filter_map(Term::succeeds)));
        self.emit(step, 0, &parts, ("_time", &rest), &Flow { depth: merged.depth + 1, ..merged.clone() })
    }
}

/// The parts of a shape. Adds the order that it gives them.
fn parts_of(shape: &Shape, order: &mut Vec<(usize, usize)>) -> Exact<Vec<usize>> {
    let shapes = match shape {
        Shape::Part(part) => return Ok(vec![*part]),
        Shape::AnyOf(shapes) if shapes.contains(&Shape::default()) => {
            return Err("the `times` of a group can vary".into());
        }
        Shape::AnyOf(_) => return Err("it has an `anyOf`".into()),
        Shape::Sequence(shapes) | Shape::AllOf(shapes) => shapes,
    };
    let mut all = Vec::new();
    for inner in shapes {
        let later = parts_of(inner, order)?;
        if matches!(shape, Shape::Sequence(_)) {
            order.extend(all.iter().flat_map(|earlier| later.iter().map(|later| (*earlier, *later))));
        }
        all.extend(later);
    }
    Ok(all)
}

fn condition(expression: &Expression, row: &Row<'_>) -> Exact<String> {
    match Term::compile(expression, row)? {
        term if term.is_risky => {
            Err(format!("`{}` can fail, and Esper would then search on differently", expression.source))
        }
        term => Ok(term.typed(Boolean)),
    }
}

impl Search<'_, '_> {
    fn are_ordered(&self, earlier: usize, later: usize) -> bool {
        self.order.contains(&(earlier, later))
    }

    fn nots(&self) -> impl Iterator<Item = usize> {
        (0..self.pattern.parts.len()).filter(|part| !self.matched.contains(part))
    }

    /// A `not` has nothing after it, so a match is complete when the window of its first event ends.
    fn waits(&self) -> bool {
        self.nots().any(|not| !self.matched.iter().any(|part| self.are_ordered(not, *part)))
    }

    fn cell(&self, parts: impl Iterator<Item = usize>) -> Cell {
        let event = |part: usize| {
            let input = self.pattern.parts[part].input;
            side(self.step.inputs[input].fields, input, |column| format!("_p{part}.{column}")).cell
        };
        Cell::Object(None, parts.map(event).collect())
    }

    fn each(&self, column: &str) -> Vec<String> {
        self.matched.iter().map(|part| format!("_p{part}.{column}")).collect()
    }

    fn extreme(&self, function: &str, column: &str) -> String {
        let all = self.each(column).join(", ");
        if self.matched.len() == 1 { all } else { format!("{function}({all})") }
    }

    fn stream(&self, part: usize) -> String {
        format!("{}(_input = {}){} as _p{part}", self.merged, self.pattern.parts[part].input, span(self.within))
    }

    fn streams(&self) -> String {
        let parts: String = self.matched.iter().map(|part| format!(", {}", self.stream(*part))).collect();
        format!("from {} as _e unidirectional{parts}", self.merged)
    }

    /// What a part's own event must meet.
    fn of_part(&self, part: usize) -> Exact<Vec<String>> {
        let inputs: Vec<_> = self.step.inputs.iter().map(|input| input.fields).collect();
        let fields = self.pattern.seen_by(part, &inputs);
        let row = Row { fields: &fields, cell: self.cell(0..self.pattern.parts.len()) };
        let stated = self.pattern.parts[part].conditions.iter().map(|it| condition(it, &row));
        same_group(self.step, &format!("_p{part}"), "_e").into_iter().map(Ok).chain(stated).collect()
    }

    fn places(&self, part: usize, other: usize) -> String {
        let sign = [(part, other, "<"), (other, part, ">")].into_iter().find(|it| self.are_ordered(it.0, it.1));
        format!("_p{part}._place {} _p{other}._place", sign.map_or("!=", |it| it.2))
    }

    fn conditions(&self) -> Exact<Vec<String>> {
        let mut conditions =
            vec![self.moment(), format!("_e._time - {} <= {}L", self.extreme("min", "_time"), self.within)];
        for (index, &part) in self.matched.iter().enumerate() {
            conditions.extend(self.matched[..index].iter().map(|other| self.places(*other, part)));
            conditions.extend(self.of_part(part)?);
        }
        for not in self.nots() {
            if !self.matched.iter().any(|part| self.are_ordered(*part, not)) {
                return Err("it has a `not` with no event before it".into());
            }
            let blocks = self.matched.iter().map(|part| self.places(not, *part)).chain(self.of_part(not)?);
            conditions.push(format!("not exists (select * from {}{})", self.stream(not), clause("where", blocks)));
        }
        Ok(conditions)
    }

    /// That `_e` is the last event of the match, or the alarm of its first.
    fn moment(&self) -> String {
        let waits = self.waits();
        let is_inner = |part, other| if waits { self.are_ordered(other, part) } else { self.are_ordered(part, other) };
        let outer = self.matched.iter().filter(|part| !self.matched.iter().any(|other| is_inner(**part, *other)));
        let is_it = |part: &usize| match waits {
            false => format!("_p{part}._place = _e._place"),
            true => format!(
                "_e._input = {} and _p{part}._arrival = _e._arrival and _p{part}._place = {}",
                self.step.inputs.len() + self.pattern.parts[*part].input,
                self.extreme("min", "_place")
            ),
        };
        format!("({})", outer.map(is_it).collect::<Vec<_>>().join(" or "))
    }

    fn choice(&self, select: &str) -> String {
        let order = self.each(if select == "last" { "_place desc" } else { "_place" }).join(", ");
        format!("\norder by {order}{}", if select == "each" { "" } else { "\nlimit 1" })
    }
}
