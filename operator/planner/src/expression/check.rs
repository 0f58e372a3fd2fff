//! Walks CEL's syntax tree: names, literals, operators and macros.

use cel::{
    IdedExpr,
    common::ast::{CallExpr, EntryExpr, Expr, IdedEntryExpr, LiteralValue, operators},
};
use penstock_model::{
    expression::{Arithmetic, Comparison, Function, Loop, Operation},
    schema::{self, Field},
    units::Unit,
};

use super::{
    Checked, Events, Problem,
    align::Integers,
    functions::present,
    syntax::{self, MAX_DEPTH, show},
    types::{Type, Typed},
};
use crate::{
    Code,
    wording::{list, nearest, shown},
};

/// After so many errors in one expression, the rest of it is not looked at.
const MAX_ERRORS: usize = 20;

pub struct Checker<'a> {
    pub fields: &'a [Field],
    /// Where classes can be tested.
    pub events: Option<Events<'a>>,
    /// The variable of each macro around the current node, the innermost last.
    variables: Vec<(String, Typed)>,
    depth: u16,
    /// The units that were multiplied so far.
    pub units: Vec<Unit>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// Warnings about the current node, which do not name it yet.
    fresh: Vec<Problem>,
}

impl<'a> Checker<'a> {
    pub fn new(fields: &'a [Field]) -> Self {
        Self {
            fields,
            events: None,
            variables: vec![],
            depth: 0,
            units: vec![],
            errors: vec![],
            warnings: vec![],
            fresh: vec![],
        }
    }

    /// `None`, here and below, means that the error is already recorded.
    pub fn source(&mut self, source: &str) -> Option<Typed> {
        let tree = self.within(|| source.to_owned(), |_| syntax::parse(source))?;
        self.node(&tree)
    }

    pub fn warn(&mut self, warning: Problem) {
        self.fresh.push(warning);
    }

    /// Records the problems that a check finds, each once, with the text that they are about.
    pub fn within<T>(&mut self, text: impl Fn() -> String, check: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let result = check(self);
        let record = |problem: Problem, all: &mut Vec<Problem>| {
            let problem =
                Problem { message: format!("in `{}`: {}", shown(&text().into()), problem.message), ..problem };
            if !all.contains(&problem) {
                all.push(problem);
            }
        };
        self.fresh.dedup();
        self.fresh.drain(..).for_each(|warning| record(warning, &mut self.warnings));
        result.map_err(|error| record(error, &mut self.errors)).ok()
    }

    fn node(&mut self, node: &IdedExpr) -> Option<Typed> {
        if self.errors.len() >= MAX_ERRORS {
            return None;
        } else if self.depth > MAX_DEPTH {
            return self.within(|| show(node), |_| Err(syntax::too_deep()));
        }
        self.depth += 1;
        let value = self.expression(node).filter(|value| {
            value.r#type.depth() <= MAX_DEPTH.into()
                || self.within(|| show(node), |_| Err(syntax::too_deep())) == Some(())
        });
        self.depth -= 1;
        value
    }

    /// Checks all of them, even after one has failed.
    fn nodes<'n>(&mut self, nodes: impl IntoIterator<Item = &'n IdedExpr>) -> Option<Vec<Typed>> {
        let values: Vec<_> = nodes.into_iter().map(|node| self.node(node)).collect();
        values.into_iter().collect()
    }

    fn expression(&mut self, node: &IdedExpr) -> Option<Typed> {
        let text = || show(node);
        if let Some(name) = self.field_name(node) {
            return self.within(text, |checker| checker.field(&name));
        }
        match &node.expr {
            Expr::Ident(name) => {
                let (outwards, (_, item)) =
                    self.variables.iter().rev().enumerate().find(|(_, (known, _))| known == name)?;
                Some(Typed { program: vec![Operation::Item(outwards)], ..item.clone() })
            }
            Expr::Literal(value) => self.within(text, |_| literal(value)),
            Expr::Select(select) => {
                let object = self.node(&select.operand)?;
                self.within(text, |checker| checker.index(object, Typed::text(&select.field)))
            }
            Expr::List(list) => {
                let items = self.nodes(&list.elements)?;
                self.within(text, |checker| checker.list(items))
            }
            Expr::Map(map) => {
                let (keys, values): (Vec<_>, Vec<_>) = map.entries.iter().filter_map(key_and_value).unzip();
                let (keys, values) = (self.nodes(keys), self.nodes(values));
                let (keys, values) = keys.zip(values)?;
                self.within(text, |checker| checker.map(keys, values))
            }
            Expr::Call(call) => self.call(node, call),
            _ => self.within(text, |_| Err(Problem::invalid("message types cannot be used here"))),
        }
    }

    /// The dotted name that a node spells, unless it starts with a macro's variable.
    fn field_name(&self, node: &IdedExpr) -> Option<String> {
        match &node.expr {
            Expr::Ident(name) if self.variables.iter().any(|(variable, _)| variable == name) => None,
            Expr::Ident(name) => Some(name.trim_start_matches('.').to_owned()),
            Expr::Select(select) => Some(format!("{}.{}", self.field_name(&select.operand)?, select.field)),
            _ => None,
        }
    }

    pub fn field(&self, name: &str) -> Checked {
        let (path, field) = schema::find(self.fields, name).ok_or_else(|| unknown_field(name, self.fields))?;
        let mut value = Typed::leaf(Operation::Field(name.to_owned()), Type::of(field)?);
        let mut fields = self.fields;
        for place in path {
            let Some(around) = fields.get(place) else { break };
            value.optional |= around.optional;
            fields = &around.fields;
        }
        Ok(value)
    }

    fn call(&mut self, node: &IdedExpr, call: &CallExpr) -> Option<Typed> {
        let text = || show(node);
        let name = call.func_name.as_str();
        let kind = match name {
            "all" => Some(Loop::All),
            "exists" => Some(Loop::Exists),
            "exists_one" | "existsOne" => Some(Loop::ExistsOne),
            "filter" => Some(Loop::Filter),
            "map" => Some(Loop::Map),
            _ => None,
        };
        if let Some(kind) = kind {
            return match (&call.target, call.args.as_slice()) {
                (Some(list), [IdedExpr { expr: Expr::Ident(variable), .. }, parts @ .., body])
                    if parts.len() <= usize::from(kind == Loop::Map) =>
                {
                    let mut list = self.node(list)?;
                    if let Some(condition) = parts.first() {
                        list = self.each(node, Loop::Filter, list, variable, condition)?;
                    }
                    self.each(node, kind, list, variable, body)
                }
                _ => self.within(text, |_| Err(Problem::invalid(format!("write it as `list.{name}(x, …x…)`")))),
            };
        }
        // CEL's extensions put these functions in a namespace.
        let is_namespace = |target: &&IdedExpr| {
            self.field_name(target).is_some_and(|name| name == "math" && schema::find(self.fields, "math").is_none())
        };
        let target = call.target.as_deref().filter(|target| !is_namespace(target));
        let arguments = self.nodes(target.into_iter().chain(&call.args))?;
        self.within(text, |checker| checker.operator(name, arguments))
    }

    fn each(&mut self, node: &IdedExpr, kind: Loop, list: Typed, variable: &str, body: &IdedExpr) -> Option<Typed> {
        let Type::List { item, optional_items } = &list.r#type else {
            return self
                .within(|| show(node), |_| Err(Problem::types(format!("a list is needed, not {}", list.r#type))));
        };
        let item = Typed::leaf(Operation::Item(0), (**item).clone()).optional_if(*optional_items);
        self.variables.push((variable.to_owned(), item));
        let body = self.node(body);
        self.variables.pop();
        let body = match kind {
            Loop::Map => body?,
            _ => body.and_then(|body| self.within(|| show(node), |_| body.of_type(&Type::Boolean)))?,
        };
        let (r#type, body) = match kind {
            Loop::All | Loop::Exists => (Type::Boolean, body),
            Loop::ExistsOne => (Type::Boolean, body.required()),
            Loop::Filter => (list.r#type.clone(), body.required()),
            Loop::Map => (Type::list(body.r#type.clone(), body.optional), body.required()),
        };
        Some(Typed::apply(Operation::Loop(kind), [list, body], r#type))
    }

    fn operator(&mut self, name: &str, operands: Vec<Typed>) -> Checked {
        let operands = match <[Typed; 2]>::try_from(operands) {
            Ok([left, right]) => return self.binary(name, left, right),
            Err(operands) => operands,
        };
        match (name, operands.as_slice()) {
            (operators::LOGICAL_NOT, [x]) => Ok(not(x.clone().of_type(&Type::Boolean)?)),
            (operators::NEGATE, [x]) => {
                let r#type = if x.r#type == Type::Duration { Type::Duration } else { Type::Number(x.number()?) };
                Ok(Typed::call(Function::Negate, operands, r#type))
            }
            (operators::CONDITIONAL, [condition, branches @ ..]) => {
                let condition = condition.clone().of_type(&Type::Boolean)?;
                let (branches, r#type) = self.align(branches.to_vec(), Integers::Widen)?;
                Ok(Typed::apply(Operation::Choose, [condition].into_iter().chain(branches), r#type))
            }
            _ => self.function(name, operands),
        }
    }

    fn binary(&mut self, name: &str, left: Typed, right: Typed) -> Checked {
        let logic = |operation, left: Typed, right: Typed| {
            Ok(Typed::apply(operation, [left.of_type(&Type::Boolean)?, right.of_type(&Type::Boolean)?], Type::Boolean))
        };
        if [operators::EQUALS, operators::NOT_EQUALS, operators::IN].contains(&name) {
            self.warn_of_misspelling(&left, &right);
            self.warn_of_misspelling(&right, &left);
        }
        match name {
            operators::LOGICAL_AND => logic(Operation::And, left, right),
            operators::LOGICAL_OR => logic(Operation::Or, left, right),
            operators::ADD => self.arithmetic(Arithmetic::Add, left, right),
            operators::SUBSTRACT => self.arithmetic(Arithmetic::Subtract, left, right),
            operators::MULTIPLY => self.arithmetic(Arithmetic::Multiply, left, right),
            operators::DIVIDE => self.arithmetic(Arithmetic::Divide, left, right),
            operators::MODULO => self.arithmetic(Arithmetic::Remainder, left, right),
            operators::LESS => self.compare(Comparison::Less, left, right),
            operators::LESS_EQUALS => self.compare(Comparison::AtMost, left, right),
            operators::EQUALS => self.compare(Comparison::Equal, left, right),
            operators::NOT_EQUALS => self.compare(Comparison::Unequal, left, right),
            operators::GREATER_EQUALS => self.compare(Comparison::AtLeast, left, right),
            operators::GREATER => self.compare(Comparison::Greater, left, right),
            operators::IN => self.among(left, right),
            operators::INDEX => self.index(left, right),
            _ => self.function(name, vec![left, right]),
        }
    }

    pub fn compare(&mut self, comparison: Comparison, left: Typed, right: Typed) -> Checked {
        let equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
        if [&left, &right].iter().any(|side| side.r#type == Type::Null) {
            let present = present(if left.r#type == Type::Null { right } else { left });
            return match comparison {
                Comparison::Equal => Ok(not(present)),
                Comparison::Unequal => Ok(present),
                _ => Err(Problem::types("null has no order").help("test for it with `== null` or `has(…)`")),
            };
        }
        let (operands, r#type) = self.align(vec![left, right], Integers::Keep)?;
        if !equality && !r#type.is_scalar() {
            return Err(Problem::types(format!("{} has no order", r#type)));
        }
        Ok(Typed::apply(Operation::Compare(comparison), operands, Type::Boolean))
    }
}

fn not(value: Typed) -> Typed {
    Typed::call(Function::Not, [value], Type::Boolean)
}

fn key_and_value(entry: &IdedEntryExpr) -> Option<(&IdedExpr, &IdedExpr)> {
    match &entry.expr {
        EntryExpr::MapEntry(entry) => Some((&entry.key, &entry.value)),
        EntryExpr::StructField(_) => None,
    }
}

fn literal(value: &LiteralValue) -> Checked {
    Ok(match value {
        LiteralValue::Null => Typed::leaf(Operation::Null, Type::Null),
        LiteralValue::Boolean(value) => Typed::leaf(Operation::Boolean(*value.inner()), Type::Boolean),
        LiteralValue::Int(value) => Typed::integer(*value.inner()),
        LiteralValue::UInt(value) => Typed::integer(
            i64::try_from(*value.inner()).map_err(|_| Problem::invalid("integers have 64 bits and a sign"))?,
        ),
        LiteralValue::Double(value) => Typed::float(*value.inner()),
        LiteralValue::String(value) => Typed::text(value),
        LiteralValue::Bytes(_) => return Err(Problem::types("no field holds bytes").help("leave out the `b`")),
    })
}

pub fn unknown_field(name: &str, fields: &[Field]) -> Problem {
    let names: Vec<_> = schema::walk(fields).into_iter().map(|(name, _)| name).collect();
    let plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    let help = match nearest(name, names.iter().map(String::as_str)) {
        Some(near) if plain(near) => format!("did you mean `{near}`?"),
        Some(near) => format!("did you mean `{near}`? Such a name is written with its backticks"),
        None => format!("put a text in quotes; the fields are {}", list(&names, "and")),
    };
    Problem::new(Code::UnknownField, format!("there is no field `{name}`")).help(help)
}
