//! The steps that look at one event at a time.

use penstock_model::{
    expression::{Comparison, Expression, Function, Operation},
    resolved::Amount,
    schema::{self, FieldType},
};
use serde::Deserialize;

use super::{Exact, Module, Step, clause, row::Parts, term::Term};

#[derive(Deserialize)]
#[serde(untagged)]
enum Filter {
    Any { condition: Expression },
    Number { field: String, operator: Comparison, value: Amount },
    Text { field: String, operator: String, value: String },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Compute {
    Fields { fields: Vec<NewField> },
    Unit { field: String, to: String },
}

#[derive(Deserialize)]
pub struct NewField {
    pub expression: Expression,
}

#[derive(Deserialize)]
struct Route {
    routes: Vec<Branch>,
    r#match: String,
}

#[derive(Deserialize)]
struct Branch {
    when: Expression,
}

impl Module<'_> {
    /// Passes the events that meet the condition, and on which no term fails.
    pub(super) fn copy(
        &mut self,
        step: &Step<'_>,
        port: usize,
        terms: Vec<Term>,
        condition: Option<String>,
    ) -> Exact<()> {
        let parts =
            Parts { inputs: vec![step.row()], computed: terms.iter().map(Term::cell).collect(), ..Parts::default() };
        let conditions = condition.into_iter().chain(terms.iter().filter_map(Term::succeeds));
        let rest = format!("from {}{}", step.inputs[0].name, clause("where", conditions));
        self.emit(step, port, &parts, ("_time", &rest), &step.inputs[0])
    }

    pub(super) fn filter(&mut self, step: &Step<'_>) -> Exact<()> {
        let row = &step.row();
        let condition = match step.parameters()? {
            Filter::Any { condition } => Term::compile(&condition, row)?,
            Filter::Number { field, operator, value } => {
                Term::field(&field, row)?.compared(operator, &Term::amount(&value, row)?)
            }
            Filter::Text { field, operator, value } => {
                let operation = match operator.as_str() {
                    "equals" => Operation::Compare(Comparison::Equal),
                    "contains" => Operation::Call(Function::Contains, 2),
                    "startsWith" => Operation::Call(Function::StartsWith, 2),
                    "endsWith" => Operation::Call(Function::EndsWith, 2),
                    _ => Operation::Matches(value.clone()),
                };
                let mut operands = vec![Term::field(&field, row)?, Term::of(&Operation::Text(value), Vec::new(), row)?];
                operands.truncate(operation.operands());
                Term::of(&operation, operands, row)?
            }
        };
        self.copy(step, 0, Vec::new(), Some(condition.typed(FieldType::Boolean)))?;
        self.copy(step, 1, Vec::new(), Some(condition.is_unmet()))
    }

    pub(super) fn compute(&mut self, step: &Step<'_>) -> Exact<()> {
        let row = &step.row();
        let terms = match step.parameters()? {
            Compute::Fields { fields } => {
                fields.iter().map(|it| Term::compile(&it.expression, row)).collect::<Exact<_>>()?
            }
            Compute::Unit { field: name, to } => {
                let (_, field) = schema::find(row.fields, &name).ok_or("its field is missing")?;
                vec![Term::field(&name, row)?.converted(
                    field.unit.as_deref().unwrap_or_default(),
                    &to,
                    field.difference,
                )?]
            }
        };
        self.copy(step, 0, terms, None)
    }

    pub(super) fn route(&mut self, step: &Step<'_>) -> Exact<()> {
        let Route { routes, r#match } = step.parameters()?;
        let terms = routes.iter().map(|route| Term::compile(&route.when, &step.row())).collect::<Exact<Vec<_>>>()?;
        for (port, term) in terms.iter().enumerate() {
            let others: Vec<_> = match r#match.as_str() {
                "first" => terms[..port].iter().map(Term::is_unmet).collect(),
                _ => terms.iter().filter_map(Term::succeeds).collect(),
            };
            self.copy(
                step,
                port,
                Vec::new(),
                super::syntax::all(others.into_iter().chain([term.typed(FieldType::Boolean)])),
            )?;
        }
        self.copy(step, terms.len(), Vec::new(), super::syntax::all(terms.iter().map(Term::is_unmet)))
    }
}
