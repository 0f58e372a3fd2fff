//! Finds a server's variables, for `penstock infer`.

use std::collections::{HashSet, VecDeque};

use opcua::types::{
    AttributeId, BrowseDescription, BrowseDirection, BrowseResultMask, EUInformation, NodeClass, NodeId, Range,
    ReferenceDescription, ReferenceTypeId, Variant,
};
use penstock_model::schema::{self, Field, FieldType};
use penstock_runtime::connect::Unavailable;

use super::{
    connection::{Access, Connection},
    nodes::{Namespaces, Property},
    values::{units, whole},
};

const MOST_NODES: usize = 10_000;
const DEEPEST: usize = 16;
const REFERENCES_AT_ONCE: u32 = 500;

pub struct Variable {
    /// As the adapter takes it.
    pub node: String,
    /// The names of the nodes that lead to it, and its own.
    pub path: Vec<String>,
    /// Without a name.
    pub field: Field,
}

pub struct Browsed {
    pub variables: Vec<Variable>,
    /// Those of a type that no field can have, such as structures.
    pub passed_over: usize,
    /// There is more than the limits let it look at.
    pub is_cut: bool,
}

/// At most `limit` variables at or below `start`, or else below `Objects`, the nearest first.
pub fn browse(access: &Access, start: Option<&str>, limit: usize) -> Result<Browsed, Unavailable> {
    let connection = Connection::open(access)?;
    let namespaces = Namespaces::of(&connection)?;
    let text = start.unwrap_or("i=85");
    let wrong = |why: String| Unavailable::new(format!("the node `{text}` {why}"));
    let start = [namespaces.node(text).map_err(wrong)?];
    let Some(Variant::QualifiedName(name)) = connection.read(&start, AttributeId::BrowseName)?.pop() else {
        return Err(wrong("does not exist".to_owned()));
    };
    let class = connection.read(&start, AttributeId::NodeClass)?.first().and_then(whole);
    let [start] = start;
    let first = (start, vec![name.name.as_ref().to_owned()], class == Some(NodeClass::Variable as i128));
    let (found, is_cut) = walk(&connection, first, limit)?;

    let nodes: Vec<_> = found.iter().map(|(node, _)| node.clone()).collect();
    let read = |attribute| connection.read(&nodes, attribute);
    let (types, ranks) = (read(AttributeId::DataType)?, read(AttributeId::ValueRank)?);
    let (values, descriptions) = (read(AttributeId::Value)?, read(AttributeId::Description)?);
    let stated_units = connection.property::<EUInformation>(&nodes, "EngineeringUnits")?;
    let ranges = connection.property::<Range>(&nodes, "EURange")?;
    let variable = |(index, (node, path)): (usize, (NodeId, Vec<String>))| {
        let mut field = Field::new("", of_data_type(&types[index]).or_else(|| of_value(&values[index]))?);
        if field.r#type.is_number() {
            measure(&mut field, &stated_units[index], ranges[index].iter().flatten().next());
        }
        let remark = field.description.take();
        if matches!(values[index], Variant::Array(_)) || whole(&ranks[index]).is_some_and(|rank| rank >= 0) {
            field = Field { items: Some(field.into()), ..Field::new("", FieldType::List) };
        }
        let described = match &descriptions[index] {
            Variant::LocalizedText(it) => {
                it.text.value().clone().filter(|it| !it.is_empty() && path.last() != Some(it))
            }
            _ => None,
        };
        field.description = described.into_iter().chain(remark).reduce(|first, second| format!("{first} {second}"));
        Some(Variable { node: namespaces.text(&node), path, field })
    };
    let variables: Vec<_> = found.into_iter().enumerate().filter_map(variable).collect();
    Ok(Browsed { passed_over: nodes.len() - variables.len(), variables, is_cut })
}

type Found = Vec<(NodeId, Vec<String>)>;

/// The variables with their paths, and whether a limit was met. `first` also says whether that is a variable.
fn walk(
    connection: &Connection,
    first: (NodeId, Vec<String>, bool),
    limit: usize,
) -> Result<(Found, bool), Unavailable> {
    // The standard's own nodes, such as the server's diagnostics, count only for who starts among them.
    let takes_standard = first.0.namespace == 0 && first.0 != NodeId::objects_folder_id();
    let (mut seen, mut open) = (HashSet::from([first.0.clone()]), VecDeque::from([first]));
    let (mut found, mut is_cut) = (Vec::new(), false);
    while let Some((node, path, is_variable)) = open.pop_front() {
        if is_variable && found.len() == limit {
            return Ok((found, true));
        }
        found.extend(is_variable.then(|| (node.clone(), path.clone())));
        for child in children(connection, node)? {
            let (node, is_here) = (child.node_id.node_id, child.node_id.server_index == 0);
            let is_property = child.reference_type_id == ReferenceTypeId::HasProperty;
            if is_property || !is_here || (node.namespace == 0 && !takes_standard) || seen.contains(&node) {
                continue;
            } else if path.len() > DEEPEST || seen.len() >= MOST_NODES {
                is_cut = true;
                continue;
            }
            seen.insert(node.clone());
            let path = [&path[..], &[child.browse_name.name.as_ref().to_owned()]].concat();
            open.push_back((node, path, child.node_class == NodeClass::Variable));
        }
    }
    Ok((found, is_cut))
}

fn children(connection: &Connection, node_id: NodeId) -> Result<Vec<ReferenceDescription>, Unavailable> {
    let wanted = [BrowseDescription {
        node_id,
        browse_direction: BrowseDirection::Forward,
        reference_type_id: ReferenceTypeId::HierarchicalReferences.into(),
        include_subtypes: true,
        node_class_mask: NodeClass::Object as u32 | NodeClass::Variable as u32,
        result_mask: BrowseResultMask::All as u32,
    }];
    let (session, mut children) = (&connection.session, Vec::new());
    let mut page = connection.ask(session.browse(&wanted, REFERENCES_AT_ONCE, None))?.pop();
    while let Some(result) = page.take() {
        let references = result.references.unwrap_or_default();
        let is_enough = references.is_empty() || children.len() + references.len() > MOST_NODES;
        children.extend(references);
        if !result.continuation_point.is_null_or_empty() {
            let next = connection.ask(session.browse_next(is_enough, &[result.continuation_point]))?.pop();
            page = next.filter(|_| !is_enough);
        }
    }
    Ok(children)
}

/// By the numbers that the standard gives its data types.
fn of_data_type(id: &Variant) -> Option<FieldType> {
    let Variant::NodeId(id) = id else { return None };
    match id.as_u32().filter(|_| id.namespace == 0)? {
        1 => Some(FieldType::Boolean),
        2..=9 | 27..=29 => Some(FieldType::Integer),
        10 | 11 | 26 | 290 => Some(FieldType::Float),
        12 | 14 | 21 => Some(FieldType::String),
        13 | 294 => Some(FieldType::Timestamp),
        _ => None,
    }
}

/// For a data type that is the server's own, such as an enumeration.
fn of_value(value: &Variant) -> Option<FieldType> {
    match value {
        Variant::Array(array) => of_value(array.values.first()?),
        Variant::Boolean(_) => Some(FieldType::Boolean),
        Variant::Float(_) | Variant::Double(_) => Some(FieldType::Float),
        Variant::String(_) | Variant::LocalizedText(_) | Variant::Guid(_) => Some(FieldType::String),
        Variant::DateTime(_) => Some(FieldType::Timestamp),
        _ => whole(value).map(|_| FieldType::Integer),
    }
}

fn measure(field: &mut Field, stated: &Property<EUInformation>, range: Option<&Range>) {
    let range = range.filter(|range| range.low < range.high);
    let bound = |number: f64| number.is_finite().then_some(number);
    field.range = range.map(|range| schema::Range { min: bound(range.low), max: bound(range.high) });
    let unit = stated.iter().flatten().next();
    field.unit = unit.and_then(|unit| units(unit).first().map(ToString::to_string));
    let unknown = unit.map(|unit| unit.display_name.text.as_ref()).filter(|it| field.unit.is_none() && !it.is_empty());
    field.description = match stated {
        Ok(_) => unknown.map(|shown| format!("Its unit, {shown}, is none that Penstock knows.")),
        Err(status) => Some(format!("Its unit could not be read: {status}.")),
    };
}
