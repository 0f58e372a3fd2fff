//! Compiles what the knowledge says about classes to plain expressions, so that nothing reasons while events flow.

mod asking;
mod constraints;
mod objects;
mod picking;
mod places;
mod tester;
mod truth;
mod values;

use std::collections::BTreeMap;

use penstock_model::{
    expression::Operation,
    schema::{Field, FieldType},
};

pub use self::picking::picked_classes;
use self::{
    places::Subject,
    tester::{Tester, too_large},
    truth::Truth,
};
use super::{Checked, Compiled, Problem, Wanted, check::Checker, checked, compile_with, finished, types::Typed};
use crate::{
    Code,
    knowledge::{Id, Knowledge, Term, limits::CLASS_OPERATIONS, node, term},
    wording::list,
};

/// The evaluator takes no deeper tree, and the expression around a test needs some of that.
const TREE_DEPTH: usize = 280;

/// The events that an expression is about.
#[derive(Clone, Copy)]
pub struct Events<'a> {
    pub fields: &'a [Field],
    pub knowledge: &'a Knowledge,
    /// Each object field that holds a whole event, or "" for the event itself, with its event type.
    pub classes: &'a [(&'a str, Option<&'a str>)],
}

type Compilation<T = Compiled> = Result<T, Vec<Problem>>;

/// Compiles an expression that may test classes with `isA`.
pub fn compile_for(source: &str, events: Events<'_>, wanted: Wanted<'_>) -> Compilation {
    compile_with(source, events.fields, Some(events), |checker| checker.whole(source, wanted))
}

/// Whether the event in the object field `of`, or with "" the event itself, is of a class.
pub fn class_test(class: &Term, of: &str, events: Events<'_>) -> Compilation {
    let name = events.knowledge.compact(class);
    compile_with(&format!("isA({name:?})"), events.fields, Some(events), |checker| {
        let test = |checker: &mut Checker<'_>| {
            let object = (!of.is_empty()).then(|| checker.field(of)).transpose()?;
            checker.is_a(object, class.as_str())
        };
        Some((checker.within(|| name.clone(), test)?, Field::new("", FieldType::Boolean)))
    })
}

/// A test for each of these classes and of those below them, or else for every class, that events can be told to have.
/// The warnings are with the first.
pub fn class_tests(roots: &[Term], over: &[String], events: Events<'_>) -> Compilation<Vec<(Term, Compiled)>> {
    let (knowledge, ontology) = (events.knowledge, events.knowledge.ontology());
    let tests = checked(events.fields, Some(events), |checker| {
        let mut tester = Tester::new(checker, knowledge, over);
        let (event, declared) = (events.subject(), events.declared(""));
        let named = (0..ontology.forms.len()).filter(|id| !ontology.is_data(*id));
        let mut classes: Vec<_> = named.filter_map(|id| term(ontology.name(id)?)).chain(declared.clone()).collect();
        classes.retain(|class| roots.is_empty() || roots.iter().any(|root| knowledge.is_a(class, root)));
        let mut tests = BTreeMap::new();
        for class in classes {
            let test = |tester: &mut Tester<'_, '_>| tester.class(&event, declared.as_ref(), &class);
            let truth = tester.about(&knowledge.compact(&class), test)?;
            tests.extend(truth.may_hold.then_some((class, truth)));
        }
        for root in roots {
            tester.about(&knowledge.compact(root), |tester| {
                let is_given = tests.keys().any(|class| knowledge.is_a(class, root));
                tester.check_known(root, declared.as_ref())?;
                if is_given { Ok(()) } else { Err(tester.undecided(&event, root, declared.as_ref())) }
            })?;
        }
        if roots.is_empty() && tests.values().all(|truth| truth.is(true)) {
            let problem = Problem::new(Code::UndecidedClass, "the knowledge defines no class by these events' data");
            tester.checker.errors.push(problem.help(HOW_TO_DEFINE));
            return None;
        }
        tester.about("classes", |_| within_limits(tests.values().map(|truth| &truth.value)))?;
        Some((tests, std::mem::take(&mut checker.warnings)))
    });
    let (tests, mut warnings) = tests?;
    let finish = |(class, truth): (Term, Truth)| {
        let (source, result) = (format!("isA({:?})", knowledge.compact(&class)), Field::new("", FieldType::Boolean));
        (class, finished(&source, truth.value, result, std::mem::take(&mut warnings)))
    };
    Ok(tests.into_iter().map(finish).collect())
}

/// For each constraint that these events can violate, an expression that gives the violation in words, or else null.
/// The warnings are with the first.
pub fn constraints(over: &[String], events: Events<'_>) -> Compilation<Vec<Compiled>> {
    let (found, mut warnings) = checked(events.fields, Some(events), |checker| {
        let (mut tester, event) = (Tester::new(checker, events.knowledge, over), events.subject());
        tester.is_wary = true;
        if let Some(class) = events.declared("") {
            tester.about(&events.knowledge.compact(&class), |tester| tester.check_known(&class, None))?;
        }
        let mut found: Vec<constraints::Constraint> = Vec::new();
        let demands = tester.demands();
        let objects =
            tester.about("objects", |tester| tester.objects(&event, &Vec::from_iter(event.class), &demands))?;
        for (class, demand) in demands {
            let rule = tester.demand_words(class, demand);
            let violation = tester.about(&rule, |tester| tester.constraint(&event, class, demand, &rule))?;
            found.extend(violation.map(|violation| (rule.clone(), violation)));
            for object in &objects {
                let violation = tester.about(&rule, |tester| tester.constraint_in(object, class, demand, &rule))?;
                found.extend(violation.map(|violation| (rule.clone(), violation)));
            }
        }
        for (classes, _) in &tester.ontology.disjoint {
            let rule = format!("at most one of {}", list(classes.iter().map(|it| events.knowledge.words(*it)), "and"));
            let violation = tester.about(&rule, |tester| tester.exclusion(&event, classes))?;
            found.extend(violation.map(|violation| (rule, violation)));
        }
        if found.is_empty() {
            let message = "the knowledge has no constraint that these events could violate";
            let help = "restrict their class or a property's range, and give the field that property as `means`";
            tester.checker.errors.push(Problem::new(Code::UndecidedClass, message).help(help));
            return None;
        }
        tester.about("constraints", |_| within_limits(found.iter().map(|(_, violation)| violation)))?;
        Some((found, std::mem::take(&mut checker.warnings)))
    })?;
    let result = Field { optional: true, ..Field::new("", FieldType::String) };
    let finish = |(rule, value): (String, _)| finished(&rule, value, result.clone(), std::mem::take(&mut warnings));
    Ok(found.into_iter().map(finish).collect())
}

const HOW_TO_DEFINE: &str = "define the class with `owl:equivalentClass` by properties that fields have as `means`, and \
    give the stream the `eventType` that the definition builds on; or declare a field that means `rdf:type`";

impl<'a> Events<'a> {
    fn declared(&self, of: &str) -> Option<Term> {
        self.knowledge.term(self.classes.iter().find(|(name, _)| *name == of)?.1?).ok()
    }

    fn class(&self, of: &str) -> Option<Id> {
        self.knowledge.ontology().id(&node(&self.declared(of)?))
    }

    fn subject(&self) -> Subject<'a> {
        Subject { object: None, fields: self.fields, class: self.class(""), is_strict: false }
    }
}

fn within_limits<'v>(values: impl IntoIterator<Item = &'v Typed>) -> Checked<()> {
    let mut depths: Vec<usize> = Vec::new();
    let operations = values.into_iter().flat_map(|value| &value.program);
    for (count, operands) in operations.map(Operation::operands).enumerate() {
        let deepest = depths.drain(depths.len().saturating_sub(operands)..).max();
        if count == CLASS_OPERATIONS || *depths.push_mut(deepest.unwrap_or(0) + 1) > TREE_DEPTH {
            return Err(too_large(&format!(
                "has more than {CLASS_OPERATIONS} operations and names, or {TREE_DEPTH} levels"
            )));
        }
    }
    Ok(())
}
