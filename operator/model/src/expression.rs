//! Expressions as the planner compiles them from CEL.

use std::cmp::Ordering;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The memory that one compiled regular expression may take, in bytes.
pub const REGEX_SIZE_LIMIT: usize = 1 << 20;

/// A checked expression over the fields of one event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expression {
    /// The CEL text, as the user wrote it.
    pub source: String,
    /// Its tree, each operation after its operands. Written flat, it meets no JSON reader's limit on nesting.
    pub program: Vec<Operation>,
}

/// One node of an expression. Types and units are settled: a duration is an integer of nanoseconds, and a map is a
/// list of two lists, its keys and its values. Unless stated, a null operand makes the result null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Operation {
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    Timestamp(Timestamp),
    /// A field of the event, by its full name.
    Field(String),
    /// The item that a [`Loop`] around this node is at; 0 is the innermost loop.
    Item(usize),
    /// A field of an object, by its place.
    Member(usize),
    /// A list of so many operands, nulls included.
    List(usize),
    Compare(Comparison),
    Arithmetic(Arithmetic),
    /// False if either operand is false, even if the other is null or fails.
    And,
    /// True if either operand is true, even if the other is null or fails.
    Or,
    /// The second operand if the first is true, the third if it is false.
    Choose,
    /// The first operand, or the second if that is null.
    Coalesce,
    /// Whether the operand is not null.
    Present,
    /// Works out its second operand for each item of its first.
    Loop(Loop),
    Convert {
        from: String,
        to: String,
        difference: bool,
    },
    /// Whether this regular expression occurs in a text.
    Matches(String),
    /// What the first group of this regular expression, or all of it, finds in a text.
    Extract(String),
    Calendar {
        part: CalendarPart,
        zone: String,
    },
    /// A timestamp as text, by a strftime pattern.
    FormatTime {
        pattern: String,
        zone: String,
    },
    /// A text as a timestamp, by a strftime pattern. The zone holds where the text names none.
    ParseTime {
        pattern: String,
        zone: String,
    },
    /// A function of so many operands.
    Call(Function, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = "==")]
    Equal,
    #[serde(rename = "!=")]
    Unequal,
    #[serde(rename = ">=")]
    AtLeast,
    #[serde(rename = ">")]
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Loop {
    All,
    Exists,
    ExistsOne,
    Map,
    Filter,
}

/// A part of a date or a time of day, counted as CEL counts it: all from 0, but for `Year` and `Date`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CalendarPart {
    Year,
    Month,
    Date,
    DayOfMonth,
    DayOfWeek,
    DayOfYear,
    Hours,
    Minutes,
    Seconds,
    Milliseconds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Function {
    Not,
    Negate,
    Size,
    /// A list's item at a place.
    Index,
    /// A map's value for a key.
    Entry,
    In,
    /// Texts or lists, one after the other.
    Concatenate,

    Contains,
    StartsWith,
    EndsWith,
    IndexOf,
    LastIndexOf,
    Substring,
    CharAt,
    Lower,
    Upper,
    LowerAscii,
    UpperAscii,
    Trim,
    Replace,
    Split,
    /// A list's items as one text, in which a null reads `null`.
    Join,
    /// A number as text, with so many decimals.
    ToFixed,
    /// A value as text for people, with the symbol of its unit.
    ToReadable,
    /// A text as a part of a URL; null if it is empty.
    PercentEncode,

    ToBoolean,
    ToInteger,
    ToFloat,
    ToText,
    /// From a text, or from seconds since 1970.
    ToTimestamp,
    /// From a text, or from seconds.
    ToDuration,

    Abs,
    Sign,
    Floor,
    Ceil,
    Trunc,
    Round,
    Sqrt,
    Pow,
    Exp,
    Ln,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,

    /// Of several operands, or of the items of one list that are not null.
    Min,
    Max,
    Sum,
    Avg,
}

impl Operation {
    /// How many of the nodes before it are its operands.
    pub fn operands(&self) -> usize {
        use Operation::*;
        match self {
            Null | Boolean(_) | Integer(_) | Float(_) | Text(_) | Timestamp(_) | Field(_) | Item(_) => 0,
            Member(_) | Present | Convert { .. } | Matches(_) | Extract(_) => 1,
            Calendar { .. } | FormatTime { .. } | ParseTime { .. } => 1,
            Compare(_) | Arithmetic(_) | And | Or | Coalesce | Loop(_) => 2,
            Choose => 3,
            List(count) | Call(_, count) => *count,
        }
    }
}

impl Comparison {
    /// Whether it holds of two values, of which the first is in this order to the second.
    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }
}

/// A time zone by its name, such as `Europe/Berlin`, or by its offset, such as `+05:30`.
pub fn time_zone(name: &str) -> Result<jiff::tz::TimeZone, jiff::Error> {
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name)
}

/// RFC 3339 or an everyday form of it, in UTC where it names no offset.
pub fn parse_timestamp(text: &str) -> Option<Timestamp> {
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    text.parse().ok().or_else(in_utc)
}

/// A duration as manifests write it, or a negative one, in nanoseconds.
pub fn parse_duration(text: &str) -> Result<i64, crate::duration::DurationError> {
    let (sign, length) = text.strip_prefix('-').map_or((1, text), |length| (-1, length));
    Ok(sign * length.parse::<crate::duration::Duration>()?.nanos())
}
