//! Node ids as people write them, and what a server says about a node.

use opcua::types::{
    AttributeId, BrowsePath, BrowsePathResult, DataValue, Error, NodeId, ReadValueId, ReferenceTypeId, RelativePath,
    RelativePathElement, StatusCode, TimestampsToReturn, VariableId, Variant,
};
use penstock_runtime::connect::Unavailable;

use super::connection::Connection;

/// The nodes in one request. Small controllers refuse many more.
pub const AT_ONCE: usize = 100;

/// The URI of each namespace. Their order may change when the server restarts.
pub struct Namespaces(Vec<String>);

impl Namespaces {
    pub fn of(connection: &Connection) -> Result<Self, Unavailable> {
        let read = connection.read(&[VariableId::Server_NamespaceArray.into()], AttributeId::Value)?;
        let uri =
            |item: &Variant| if let Variant::String(uri) = item { uri.as_ref().to_owned() } else { String::new() };
        Ok(Self(match read.first() {
            Some(Variant::Array(array)) => array.values.iter().map(uri).collect(),
            _ => Vec::new(),
        }))
    }

    /// Reads `ns=2;s=Pump` or `nsu=URI;s=Pump`. The error completes a sentence that starts with the node.
    pub fn node(&self, text: &str) -> Result<NodeId, String> {
        let invalid = |_| "is not written like `ns=2;s=Pump` or `nsu=URI;i=7`".to_owned();
        let Some((uri, rest)) = text.strip_prefix("nsu=").and_then(|rest| rest.split_once(';')) else {
            return text.parse().map_err(invalid);
        };
        let unescaped = uri.replace("%3B", ";").replace("%3b", ";").replace("%25", "%");
        let index = self.0.iter().position(|known| *known == unescaped || known == uri);
        let index = index.ok_or("is in a namespace that the server does not have")?;
        format!("ns={index};{rest}").parse().map_err(invalid)
    }

    /// By its namespace's URI, where there is one.
    pub fn text(&self, node: &NodeId) -> String {
        match self.0.get(usize::from(node.namespace)).filter(|uri| node.namespace > 0 && !uri.is_empty()) {
            Some(uri) => format!("nsu={};{}", uri.replace('%', "%25").replace(';', "%3B"), node.identifier),
            None => node.to_string(),
        }
    }
}

/// `None` if the node has no such property, and a status if the server cannot tell now.
pub type Property<T> = Result<Option<T>, StatusCode>;

impl Connection {
    /// One attribute of each node; empty where it cannot be read.
    pub fn read(&self, nodes: &[NodeId], attribute: AttributeId) -> Result<Vec<Variant>, Unavailable> {
        Ok(self.read_with_status(nodes, attribute)?.into_iter().map(Result::unwrap_or_default).collect())
    }

    fn read_with_status(
        &self,
        nodes: &[NodeId],
        attribute: AttributeId,
    ) -> Result<Vec<Result<Variant, StatusCode>>, Unavailable> {
        let mut values = Vec::new();
        for some in nodes.chunks(AT_ONCE) {
            let wanted: Vec<_> = some.iter().map(|node| ReadValueId::new(node.clone(), attribute)).collect();
            let read = self.ask(self.session.read(&wanted, TimestampsToReturn::Neither, 0.0))?;
            let value =
                |it: DataValue| it.status.filter(StatusCode::is_bad).map_or(Ok(it.value.unwrap_or_default()), Err);
            let unanswered = std::iter::repeat(Err(StatusCode::BadUnknownResponse));
            values.extend(read.into_iter().map(value).chain(unanswered).take(some.len()));
        }
        Ok(values)
    }

    /// A standard property of each node, such as `EURange`.
    pub fn property<T: Send + Sync + 'static>(
        &self,
        nodes: &[NodeId],
        name: &str,
    ) -> Result<Vec<Property<T>>, Unavailable> {
        let mut places = Vec::new();
        for some in nodes.chunks(AT_ONCE) {
            places.extend(self.children_named(some, name)?);
        }
        let found: Vec<_> = places.iter().flatten().flatten().cloned().collect();
        let mut values = self.read_with_status(&found, AttributeId::Value)?.into_iter();
        let property = |place: Property<NodeId>| match place?.and_then(|_| values.next()).transpose()? {
            Some(Variant::ExtensionObject(object)) => Ok(object.into_inner_as::<T>().map(|inner| *inner)),
            _ => Ok(None),
        };
        Ok(places.into_iter().map(property).collect())
    }

    fn children_named(&self, nodes: &[NodeId], name: &str) -> Result<Vec<Property<NodeId>>, Unavailable> {
        use StatusCode as It;
        const HAS_NONE: [It; 4] =
            [It::BadNoMatch, It::BadServiceUnsupported, It::BadNotSupported, It::BadNotImplemented];
        let step = RelativePathElement {
            reference_type_id: ReferenceTypeId::HierarchicalReferences.into(),
            is_inverse: false,
            include_subtypes: true,
            target_name: name.into(),
        };
        let path = |node: &NodeId| BrowsePath {
            starting_node: node.clone(),
            relative_path: RelativePath { elements: Some(vec![step.clone()]) },
        };
        let paths: Vec<_> = nodes.iter().map(path).collect();
        let lacking = |why: Error| HAS_NONE.contains(&why.status()).then(Vec::new).ok_or(why);
        let found =
            self.ask(async { self.session.translate_browse_paths_to_node_ids(&paths).await.or_else(lacking) })?;
        let child = |result: BrowsePathResult| match result.status_code {
            status if status.is_bad() && !HAS_NONE.contains(&status) => Err(status),
            _ => Ok(result.targets.into_iter().flatten().next().map(|target| target.target_id.node_id)),
        };
        Ok(found.into_iter().map(child).chain(std::iter::repeat(Ok(None))).take(nodes.len()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_found_by_its_namespace_wherever_that_is() {
        let namespaces = Namespaces(["http://opcfoundation.org/UA/", "urn:a", "urn:b;c%20"].map(String::from).into());
        let node = namespaces.node(r#"ns=2;s="DB 1"."ö;x""#).unwrap();
        assert_eq!(namespaces.text(&node), r#"nsu=urn:b%3Bc%2520;s="DB 1"."ö;x""#);
        assert_eq!(namespaces.node(&namespaces.text(&node)), Ok(node));
        assert!(namespaces.node("nsu=urn:c;i=1").unwrap_err().contains("does not have"));
        assert!(["", "ö", "ns=70000;i=1", "nsu=urn:a;", "i=x"].iter().all(|text| namespaces.node(text).is_err()));
    }
}
