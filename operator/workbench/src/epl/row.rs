//! An event's fields as EPL expressions. Between statements, objects are spread over plain columns.

use std::collections::HashSet;

use penstock_model::{
    invocation::{Origin, StepOutput},
    schema::{self, Field, FieldType},
};

use super::{Exact, syntax};

/// Names that mean something of their own in the statements that are written here.
const TAKEN: [&str; 7] =
    ["Penstock", "Math", "newest_event", "oldest_event", "current_count", "expired_count", "view_reference"];

#[derive(Clone, Debug)]
pub enum Cell {
    /// Without a type, it is the constant null.
    Value(String, Option<FieldType>),
    /// One that may be null has a condition for its presence.
    Object(Option<String>, Vec<Cell>),
}

#[derive(Clone)]
pub struct Row<'a> {
    pub fields: &'a [Field],
    pub cell: Cell,
}

impl Cell {
    pub fn of(text: impl Into<String>, kind: FieldType) -> Self {
        Self::Value(text.into(), Some(kind))
    }

    /// Each column that it takes, with its type.
    pub fn columns(&self) -> Vec<(&str, FieldType)> {
        match self {
            Self::Value(text, kind) => vec![(text, kind.unwrap_or_default())],
            Self::Object(presence, members) => {
                let own = presence.iter().map(|text| (text.as_str(), FieldType::Boolean));
                own.chain(members.iter().flat_map(Self::columns)).collect()
            }
        }
    }

    /// The entries of a `select` that fill these columns.
    pub fn filled_by(&self, source: &Self) -> Exact<Vec<String>> {
        Ok(match (self, source) {
            (Self::Value(column, _), Self::Value(text, _)) if column == text => vec![text.clone()],
            (Self::Value(column, Some(wanted)), Self::Value(text, kind)) if *kind != Some(*wanted) => {
                vec![format!("cast({text}, {}) as {column}", syntax::type_name(*wanted))]
            }
            (Self::Value(column, _), Self::Value(text, _)) => vec![format!("{text} as {column}")],
            (Self::Object(column, columns), Self::Object(presence, members)) if columns.len() == members.len() => {
                let own = column.iter().map(|column| format!("{} as {column}", presence.as_deref().unwrap_or("true")));
                let inner = columns.iter().zip(members).map(|(column, member)| column.filled_by(member));
                own.chain(inner.collect::<Exact<Vec<_>>>()?.concat()).collect()
            }
            _ => return Err("it computes a whole object".into()),
        })
    }
}

impl<'a> Row<'a> {
    /// The columns of an inner stream with these fields.
    pub fn plain(fields: &'a [Field]) -> Self {
        Self::new(fields, &|column| format!("`{column}`"))
    }

    /// `read` makes an expression of each column's name.
    pub fn new(fields: &'a [Field], read: &dyn Fn(&str) -> String) -> Self {
        let mut taken = TAKEN.into_iter().map(str::to_owned).collect();
        Self { fields, cell: Cell::Object(None, spread(fields, "", &mut taken, read)) }
    }

    pub fn field(&self, name: &str) -> Exact<&Cell> {
        let missing = || format!("it has no field `{name}`");
        let (route, _) = schema::find(self.fields, name).ok_or_else(missing)?;
        route.into_iter().try_fold(&self.cell, |cell, index| match cell {
            Cell::Object(_, members) => members.get(index).ok_or_else(missing),
            Cell::Value(..) => Err(missing()),
        })
    }

    /// A field that can be compared, in the form in which equal values are the same to Java too.
    pub fn key(&self, name: &str) -> Exact<(String, FieldType)> {
        match self.field(name)? {
            Cell::Value(text, Some(FieldType::Float)) => Ok((format!("{text} + 0.0"), FieldType::Float)),
            Cell::Value(text, Some(kind)) if *kind != FieldType::List => Ok((text.clone(), *kind)),
            _ => Err(format!("`{name}` is a list or an object, which Esper cannot compare")),
        }
    }
}

fn spread(fields: &[Field], above: &str, taken: &mut HashSet<String>, read: &dyn Fn(&str) -> String) -> Vec<Cell> {
    let cell = |field: &Field| {
        let mut name = format!("{above}{}", syntax::plain(&field.name));
        // Those that start with `_` are the module's own.
        if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            name.insert(0, 'f');
        }
        if taken.contains(&name) {
            name = (taken.len()..)
                .map(|number| format!("{name}_{number}"))
                .find(|it| !taken.contains(it))
                .unwrap_or_default();
        }
        taken.insert(name.clone());
        match field.r#type {
            FieldType::Object => Cell::Object(
                field.optional.then(|| read(&name)),
                spread(&field.fields, &format!("{name}_"), taken, read),
            ),
            kind => Cell::of(read(&name), kind),
        }
    };
    fields.iter().map(cell).collect()
}

/// What a step's output is made of.
#[derive(Default)]
pub struct Parts<'a> {
    pub inputs: Vec<Row<'a>>,
    pub group: Vec<Cell>,
    pub computed: Vec<Cell>,
}

impl Parts<'_> {
    /// The entries of a `select` that give the port's columns.
    pub fn select(&self, port: &StepOutput) -> Exact<Vec<String>> {
        Row::plain(&port.fields).cell.filled_by(&self.object(None, &port.origins)?)
    }

    fn object(&self, presence: Option<String>, origins: &[Origin]) -> Exact<Cell> {
        Ok(Cell::Object(presence, origins.iter().map(|origin| self.cell(origin)).collect::<Exact<_>>()?))
    }

    fn cell(&self, origin: &Origin) -> Exact<Cell> {
        let unknown = || "its description is not that of the standard element".to_owned();
        let row = |input: &usize| self.inputs.get(*input).ok_or_else(unknown);
        match origin {
            Origin::Field { input, name } => row(input)?.field(name).cloned(),
            Origin::Event { input } => Ok(row(input)?.cell.clone()),
            Origin::Group(index) => self.group.get(*index).cloned().ok_or_else(unknown),
            Origin::Computed(index) => self.computed.get(*index).cloned().ok_or_else(unknown),
            Origin::Object(origins) => self.object(None, origins),
            Origin::Within { input, name, fields } => match row(input)?.field(name)? {
                Cell::Object(presence, _) => self.object(presence.clone(), fields),
                Cell::Value(..) => Err(unknown()),
            },
        }
    }
}
