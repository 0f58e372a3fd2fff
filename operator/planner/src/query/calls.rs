//! Calls of functions, also those with a syntax of their own; and the expressions that are refused.

use sqlparser::ast::{
    CastKind, CeilFloorKind, DateTimeField, DuplicateTreatment, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArgumentList, FunctionArguments, InTarget, NullTreatment, OrderByExpr, TrimWhereField, WindowType,
};

use super::{
    functions::{apply, is_known, unknown, wrong_count},
    measures::nanos_in,
    mistake::{Checked, Span, all, unsupported},
    operators::{choose, compare, concatenate},
    scope::Scope,
    source::bytes,
    term::Term,
};

/// A call, with all that is not supported ruled out.
pub struct Call<'e> {
    /// In capitals.
    pub name: String,
    pub span: Span,
    pub arguments: Vec<&'e Expr>,
    /// Its argument is `*`.
    pub has_star: bool,
    pub is_distinct: bool,
    pub filter: Option<&'e Expr>,
    pub within_group: &'e [OrderByExpr],
    pub nulls: Option<NullTreatment>,
    pub over: Option<&'e WindowType>,
}

impl<'e> Call<'e> {
    pub fn new(name: impl ToString, arguments: &'e [FunctionArg], span: Span) -> Checked<Self> {
        let has_star = matches!(arguments, [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)]);
        let plain = |argument: &'e FunctionArg| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Ok(expr),
            other => unsupported(&span, format!("the argument `{other}`")).help("give values alone, in order").fail(),
        };
        let arguments = all(arguments.iter().filter(|_| !has_star).map(plain))?;
        let (name, within_group) = (name.to_string().to_uppercase(), &[]);
        Ok(Self {
            name,
            span,
            arguments,
            has_star,
            is_distinct: false,
            filter: None,
            within_group,
            nulls: None,
            over: None,
        })
    }

    pub fn of(function: &'e Function) -> Checked<Self> {
        let Function { name, uses_odbc_syntax: _, parameters, args, within_group, filter, null_treatment, over } =
            function;
        let span = bytes(function);
        let (arguments, duplicates) = match (parameters, args) {
            (FunctionArguments::None, FunctionArguments::None) => (&[][..], None),
            (FunctionArguments::None, FunctionArguments::List(list)) => {
                let FunctionArgumentList { duplicate_treatment, args, clauses } = list;
                if let Some(clause) = clauses.first() {
                    return unsupported(&span, format!("`{clause}` among the arguments of a function")).fail();
                }
                (args.as_slice(), *duplicate_treatment)
            }
            _ => return unsupported(&span, format!("this form of {name}")).fail(),
        };
        Ok(Self {
            is_distinct: duplicates == Some(DuplicateTreatment::Distinct),
            filter: filter.as_deref(),
            within_group,
            nulls: *null_treatment,
            over: over.as_ref(),
            ..Self::new(name, arguments, span)?
        })
    }

    /// Refuses what only an aggregate can have.
    pub fn plain(self) -> Checked<Self> {
        let Self { name, span, arguments: _, has_star, is_distinct, filter, within_group, nulls, over } = &self;
        let parts = [
            ("*", *has_star),
            ("DISTINCT", *is_distinct),
            ("FILTER", filter.is_some()),
            ("WITHIN GROUP", !within_group.is_empty()),
            ("IGNORE NULLS or RESPECT NULLS", nulls.is_some()),
            ("OVER", over.is_some()),
        ];
        match parts.iter().find(|(_, is_there)| *is_there) {
            Some((part, _)) => unsupported(span, format!("{name} with {part}")).fail(),
            None => Ok(self),
        }
    }
}

impl Scope<'_> {
    pub fn call(&self, expr: &Expr, span: &Span) -> Checked<Term> {
        let named = |name: &str, arguments: Vec<&Expr>| apply(name, self.terms(arguments)?, span);
        let refuse = |what: &str, help: &str| unsupported(span, what).help(help).fail();
        match expr {
            Expr::Function(function) => self.function(Call::of(function)?),
            Expr::Extract { field, syntax: _, expr } => match &**expr {
                Expr::AtTimeZone { timestamp, time_zone } => named(&field.to_string(), vec![timestamp, time_zone]),
                time => named(&field.to_string(), vec![time]),
            },
            Expr::Ceil { expr, field: CeilFloorKind::DateTimeField(DateTimeField::NoDateTime) } => {
                named("CEIL", vec![expr])
            }
            Expr::Floor { expr, field: CeilFloorKind::DateTimeField(DateTimeField::NoDateTime) } => {
                named("FLOOR", vec![expr])
            }
            Expr::Position { expr, r#in } => named("INSTR", vec![r#in, expr]),
            Expr::Substring { expr, substring_from, substring_for, special: _, shorthand: _ } => {
                let start = substring_from.as_deref().map_or(Ok(Term::literal(span, 1)), |it| self.term(it))?;
                let length = self.terms(substring_for.as_deref())?;
                apply("SUBSTRING", [self.term(expr)?, start].into_iter().chain(length).collect(), span)
            }
            Expr::Trim { trim_where, trim_what: None, expr, trim_characters: None } => match trim_where {
                None | Some(TrimWhereField::Both) => named("TRIM", vec![expr]),
                Some(TrimWhereField::Leading) => named("LTRIM", vec![expr]),
                Some(TrimWhereField::Trailing) => named("RTRIM", vec![expr]),
            },
            Expr::Trim { .. } => refuse("TRIM of other characters than spaces", "use REPLACE or REGEXP_EXTRACT"),
            Expr::Ceil { .. } | Expr::Floor { .. } => refuse(
                "FLOOR or CEIL to a unit or a scale",
                "group by time with TUMBLE(1h), and round with ROUND(x, 2)",
            ),
            Expr::AtTimeZone { .. } => refuse(
                "AT TIME ZONE outside of EXTRACT",
                "a timestamp is an instant; write HOUR(time, 'Europe/Berlin')",
            ),
            Expr::Cast { kind: CastKind::TryCast | CastKind::SafeCast, .. } => {
                refuse("TRY_CAST", "with CAST, an event that does not convert becomes a dead letter")
            }
            Expr::Subquery(_) | Expr::Exists { .. } | Expr::In { target: InTarget::Subquery(_), .. } => {
                refuse("a subquery inside an expression", "put it in FROM, and JOIN it WITHIN a time")
            }
            Expr::Rollup(_) => refuse("ROLLUP", "write a SELECT for each grouping, and join them by UNION ALL"),
            Expr::Cube(_) => refuse("CUBE", "write a SELECT for each grouping, and join them by UNION ALL"),
            Expr::GroupingSets(_) => refuse("GROUPING SETS", "write a SELECT for each, and join them by UNION ALL"),
            Expr::SimilarTo { .. } => refuse("SIMILAR TO", "use LIKE or REGEXP_LIKE"),
            other => refuse(&format!("`{}`", crate::wording::shown(&other.to_string().into())), ""),
        }
    }

    fn function(&self, call: Call<'_>) -> Checked<Term> {
        if let Some(term) = self.aggregate(&call).or_else(|| self.window_bound(&call)) {
            return term;
        }
        let (name, span) = (&*call.name.clone(), &call.span.clone());
        // Before its arguments, which need not be columns in a function that is not known.
        if !is_known(name) {
            return unknown(name, span).fail();
        } else if matches!(name, "TIMESTAMPADD" | "TIMESTAMPDIFF") {
            return self.in_unit_of_time(&call.plain()?);
        }
        let arguments = self.terms(call.arguments.iter().copied())?;
        let term = match (name, arguments.as_slice()) {
            ("CONCAT", [_, ..]) => concatenate(arguments, span),
            ("IF" | "IIF", [condition, yes, no]) => choose(condition.clone(), yes.clone(), no.clone(), span),
            ("NULLIF", [value, other]) => {
                choose(compare(value.clone(), "==", other.clone(), span)?, Term::null(span), value.clone(), span)
            }
            ("CONCAT", _) => return wrong_count(name, "CONCAT(x, …)", span).fail(),
            ("IF" | "IIF", _) => return wrong_count(name, "IF(condition, x, y)", span).fail(),
            ("NULLIF", _) => return wrong_count(name, "NULLIF(x, y)", span).fail(),
            _ => apply(name, arguments, span)?,
        };
        call.plain().map(|_| term)
    }

    /// TIMESTAMPADD or TIMESTAMPDIFF.
    fn in_unit_of_time(&self, Call { name, span, arguments, .. }: &Call<'_>) -> Checked<Term> {
        let adds = name == "TIMESTAMPADD";
        let (usage, template) = match adds {
            true => ("TIMESTAMPADD(MINUTE, n, time)", "#1 + quantity(#0 * $2, \"us\")"),
            false => ("TIMESTAMPDIFF(SECOND, from, to)", "int(round(magnitude(#1 - #0, \"us\"), 3) / $2)"),
        };
        if let [Expr::Identifier(unit), first, second] = arguments.as_slice()
            && let Some(nanos) = nanos_in(&unit.value)
        {
            let mut parts = self.terms([*first, second])?;
            parts.push(Term::literal(span, format!("{:?}", nanos / 1e3)));
            return Ok(Term::made(span, template, parts).timestamp(adds));
        }
        wrong_count(name, usage, span).help(format!("write {usage}, with a unit from MICROSECOND to WEEK")).fail()
    }
}
