//! The scalar functions, each as CEL.

use super::{
    mistake::{Checked, Mistake, Span, invalid},
    term::{Form, Term},
};
use crate::wording::{list, nearest};

/// How a function is called, with all its names; and its template. Places in a text count from 1, and may lie outside.
const FUNCTIONS: &[(&str, &str)] = &[
    ("COALESCE|IFNULL|NVL(x, y, …)", "coalesce($*)"),
    ("GREATEST(x, y, …)", "max($*)"),
    ("LEAST(x, y, …)", "min($*)"),
    ("CONVERT(x, 'unit')", "convert($0, $1)"),
    ("MAGNITUDE(x, 'unit')", "magnitude($0, $1)"),
    ("QUANTITY(x, 'unit')", "quantity($0, $1)"),
    ("QUANTITY('number unit')", "quantity($0)"),
    ("LEVEL(x, 'unit')", "level($0, $1)"),
    ("DIFFERENCE(x, 'unit')", "difference($0, $1)"),
    ("ABS(x)", "abs($0)"),
    ("SIGN(x)", "sign($0)"),
    ("FLOOR(x)", "floor($0)"),
    ("CEIL|CEILING(x)", "ceil($0)"),
    ("TRUNC|TRUNCATE(x)", "trunc($0)"),
    ("ROUND(x)", "round($0)"),
    ("ROUND(x, decimals)", "round($0, $1)"),
    ("MOD(x, y)", "#0 % #1"),
    ("SQRT(x)", "sqrt($0)"),
    ("POWER|POW(x, exponent)", "pow($0, $1)"),
    ("EXP(x)", "exp($0)"),
    ("LN(x)", "ln($0)"),
    ("LOG10(x)", "log10($0)"),
    ("LOG2(x)", "ln($0) / ln(2.0)"),
    ("LOG(base, x)", "ln($1) / ln($0)"),
    ("PI()", "pi()"),
    ("SIN(angle)", "sin($0)"),
    ("COS(angle)", "cos($0)"),
    ("TAN(angle)", "tan($0)"),
    ("ASIN(x)", "asin($0)"),
    ("ACOS(x)", "acos($0)"),
    ("ATAN(x)", "atan($0)"),
    ("ATAN2(y, x)", "atan2($0, $1)"),
    ("LENGTH|CHAR_LENGTH|CHARACTER_LENGTH|LEN|CARDINALITY|ARRAY_LENGTH(text or list)", "size($0)"),
    ("UPPER|UCASE(text)", "upper($0)"),
    ("LOWER|LCASE(text)", "lower($0)"),
    ("TRIM(text)", "trim($0)"),
    ("LTRIM(text)", r#"extract($0, "(?s)^\\s*(.*)")"#),
    ("RTRIM(text)", r#"extract($0, "(?s)^(.*?)\\s*\\z")"#),
    ("REPLACE(text, old, new)", "replace($0, $1, $2)"),
    ("INSTR(text, part)", "indexOf($0, $1) + 1"),
    ("SUBSTRING(text, start)", "substring($0, min(max(#1 - 1, 0), size($0)))"),
    (
        "SUBSTRING(text, start, length)",
        "substring($0, min(max(#1 - 1, 0), size($0)), min(max(#1 - 1 + max($2, 0), 0), size($0)))",
    ),
    ("LEFT(text, length)", "substring($0, 0, min(max($1, 0), size($0)))"),
    ("RIGHT(text, length)", "substring($0, max(size($0) - max($1, 0), 0))"),
    ("STARTS_WITH|STARTSWITH(text, part)", "startsWith($0, $1)"),
    ("ENDS_WITH|ENDSWITH(text, part)", "endsWith($0, $1)"),
    ("SPLIT(text, separator)", "split($0, $1)"),
    ("REGEXP_LIKE|REGEXP(text, 'regex')", "matches($0, $1)"),
    ("REGEXP_EXTRACT(text, 'regex')", "extract($0, $1)"),
    ("ARRAY_CONTAINS(list, x)", "#1 in #0"),
    ("ARRAY_JOIN(list, separator)", "join($0, $1)"),
    ("ARRAY_MIN(list)", "min($0)"),
    ("ARRAY_MAX(list)", "max($0)"),
    ("ARRAY_SUM(list)", "sum($0)"),
    ("ARRAY_AVG(list)", "avg($0)"),
    ("YEAR(time[, 'zone'])", "getFullYear($*)"),
    ("QUARTER(time[, 'zone'])", "getMonth($*) / 3 + 1"),
    ("MONTH(time[, 'zone'])", "getMonth($*) + 1"),
    ("DAY|DAYOFMONTH(time[, 'zone'])", "getDate($*)"),
    ("DAYOFYEAR|DOY(time[, 'zone'])", "getDayOfYear($*) + 1"),
    ("DAYOFWEEK(time[, 'zone'])", "getDayOfWeek($*) + 1"),
    ("ISODOW(time[, 'zone'])", "(getDayOfWeek($*) + 6) % 7 + 1"),
    ("HOUR(time[, 'zone'])", "getHours($*)"),
    ("MINUTE(time[, 'zone'])", "getMinutes($*)"),
    ("SECOND(time[, 'zone'])", "getSeconds($*)"),
    ("EPOCH(time)", "double($0)"),
    ("STRFTIME(time, 'pattern'[, 'zone'])", "format($*)"),
    ("STRPTIME(text, 'pattern'[, 'zone'])", "timestamp($*)"),
    ("TO_TIMESTAMP(text or seconds)", "timestamp($0)"),
];

/// Functions that others have, and what to do without them.
const LACKING: &[(&str, &str)] = &[
    (
        "NOW CURRENT_TIMESTAMP CURRENT_TIME CURRENT_DATE LOCALTIME LOCALTIMESTAMP PROCTIME UNIX_TIMESTAMP RAND RANDOM UUID",
        "the same events must give the same results when they are read again; use a column of the event",
    ),
    ("DATE_FORMAT FORMAT_TIMESTAMP TIMESTAMPTOSTRING TO_CHAR", "write STRFTIME(time, '%H:%M')"),
    ("PARSE_TIMESTAMP STRINGTOTIMESTAMP", "write STRPTIME(text, '%d.%m.%Y %H:%M')"),
    ("DATE_TRUNC TIME_BUCKET", "group by time with TUMBLE(1h), and select window_start"),
    ("DATEDIFF DATE_DIFF", "write TIMESTAMPDIFF(SECOND, from, to)"),
    ("DATEADD DATE_ADD", "write time + 5m, or TIMESTAMPADD(MINUTE, n, time)"),
    ("BOOL_OR BOOL_AND EVERY COUNT_IF COUNTIF", "count the events, as in COUNT(*) FILTER (WHERE condition) > 0"),
    ("MAX_BY MIN_BY ARG_MAX ARG_MIN", "the element `top-k` can follow the query"),
    ("COLLECT COLLECT_LIST COLLECT_SET ARRAY_AGG LISTAGG STRING_AGG", "no aggregate gives all of a window's values"),
    ("ROW_NUMBER RANK DENSE_RANK NTILE TOPK", "the elements `top-k`, `rank` and `deduplicate` can follow the query"),
    ("POSITION", "write POSITION(part IN text)"),
    ("LEAD", "later events have not come yet; use LAG"),
    ("DOW", "write DAYOFWEEK, in which Sunday is 1, or ISODOW, in which Monday is"),
    ("TUMBLE HOP SESSION", "a window belongs in GROUP BY, or in FROM"),
];

/// Those that need more than a template, and the aggregates, as candidates for a misspelt name.
const OTHERS: &str = "CONCAT IF IIF NULLIF TIMESTAMPADD TIMESTAMPDIFF COUNT SUM AVG MIN MAX MEDIAN PERCENTILE \
    STDDEV_POP STDDEV_SAMP LAG FIRST_VALUE LAST_VALUE TIME_AVG DELTA RATE";

fn names(usage: &str) -> impl Iterator<Item = &str> {
    usage.split('(').next().unwrap_or_default().split('|')
}

/// A usage with only its first name.
pub fn shown(usage: &str) -> String {
    match (usage.split_once('|'), usage.split_once('(')) {
        (Some((name, _)), Some((_, arguments))) => format!("{name}({arguments}"),
        _ => usage.to_owned(),
    }
}

fn takes(usage: &str, count: usize) -> bool {
    let most = if usage.ends_with("()") { 0 } else { usage.matches(',').count() + 1 };
    match usage.contains('…') {
        true => count >= most - 1,
        false => (most - usage.matches('[').count()..=most).contains(&count),
    }
}

/// `name` is in capitals.
pub fn apply(name: &str, arguments: Vec<Term>, span: &Span) -> Checked<Term> {
    let forms = || FUNCTIONS.iter().filter(|(usage, _)| names(usage).any(|it| it == name));
    let Some(&(usage, template)) = forms().find(|(usage, _)| takes(usage, arguments.len())) else {
        let usages: Vec<_> = forms().map(|(usage, _)| shown(usage)).collect();
        return if usages.is_empty() { unknown(name, span) } else { wrong_count(name, &list(usages, "or"), span) }
            .fail();
    };
    let is_of_timestamps = arguments.iter().all(|it| it.is_timestamp) && usage.contains('…');
    let may_be_null = !template.starts_with("coalesce") || arguments.iter().all(|it| it.may_be_null);
    let term = Term::new(span, Form::Made { template, usage: Some(usage) }, arguments.into());
    Ok(term.nullable(may_be_null).timestamp(is_of_timestamps || template.starts_with("timestamp")))
}

pub fn wrong_count(name: &str, usage: &str, span: &Span) -> Mistake {
    invalid(span, format!("{name} cannot be called with these arguments")).help(format!("write {usage}"))
}

pub fn is_known(name: &str) -> bool {
    known().any(|it| it == name)
}

fn known() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().flat_map(|(usage, _)| names(usage)).chain(OTHERS.split(' '))
}

pub fn unknown(name: &str, span: &Span) -> Mistake {
    if let Some((_, help)) = LACKING.iter().find(|(names, _)| names.split(' ').any(|it| it == name)) {
        return super::mistake::unsupported(span, format!("{name} here")).help(help);
    }
    let near = nearest(name, known());
    invalid(span, format!("there is no function {name}"))
        .help(near.map_or("docs/queries.md lists the functions".to_owned(), |near| format!("did you mean {near}?")))
}
