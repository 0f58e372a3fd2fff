//! Facts that follow from sub-properties, and from inverse, symmetric and transitive ones. They are found when asked
//! for, since a chain of n things has n² of them.

use std::sync::LazyLock;

use indexmap::IndexSet;

use super::{Direction, EQUIVALENT, Knowledge, NARROWER, Node, TYPE, built_in};

pub(super) static INVERSE: LazyLock<Node> = LazyLock::new(|| built_in("owl:inverseOf"));
static SYMMETRIC: LazyLock<Node> = LazyLock::new(|| built_in("owl:SymmetricProperty"));
static TRANSITIVE: LazyLock<Node> = LazyLock::new(|| built_in("owl:TransitiveProperty"));

/// A property, or the same read backwards.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Role {
    pub property: Node,
    pub is_inverse: bool,
}

impl Role {
    pub fn of(property: &Node) -> Self {
        Self { property: property.clone(), is_inverse: false }
    }

    pub fn inverse(&self) -> Self {
        Self { property: self.property.clone(), is_inverse: !self.is_inverse }
    }
}

/// All the ways in which the facts of one role can be stated.
pub(super) struct Relation<'k> {
    knowledge: &'k Knowledge,
    direct: IndexSet<Role>,
    /// For each of those that is transitive, the roles that make its links.
    chains: Vec<IndexSet<Role>>,
}

impl Knowledge {
    pub(super) fn relation(&self, role: &Role) -> Relation<'_> {
        let direct = self.roles([role.clone()], Direction::Down);
        let mut chains: Vec<IndexSet<Role>> = Vec::new();
        for role in &direct {
            if self.is_transitive(role) && !chains.iter().any(|chain| chain.contains(role)) {
                chains.push(self.roles([role.clone()], Direction::Down));
            }
        }
        Relation { knowledge: self, direct, chains }
    }

    /// These roles and all that they imply, or that imply them, nearest first.
    pub(super) fn roles(&self, start: impl IntoIterator<Item = Role>, direction: Direction) -> IndexSet<Role> {
        let mut found = IndexSet::from_iter(start);
        let mut visited = 0;
        while let Some(Role { property, is_inverse }) = found.get_index(visited).cloned() {
            let either_way = |relation| self.objects(&property, relation).chain(self.subjects(relation, &property));
            let mut alike: Vec<_> = match direction {
                Direction::Up => self.objects(&property, &NARROWER[0]).collect(),
                Direction::Down => self.subjects(&NARROWER[0], &property).collect(),
            };
            alike.extend(either_way(&EQUIVALENT[0]));
            found.extend(alike.into_iter().map(|other| Role { property: other.clone(), is_inverse }));
            let opposite = either_way(&INVERSE).chain(self.is_typed(&property, &SYMMETRIC).then_some(&property));
            found.extend(opposite.map(|other| Role { property: other.clone(), is_inverse: !is_inverse }));
            visited += 1;
        }
        found
    }

    /// A role and all that it implies.
    pub(crate) fn roles_above(&self, role: Role) -> IndexSet<Role> {
        self.roles([role], Direction::Up)
    }

    pub(super) fn is_transitive(&self, role: &Role) -> bool {
        NARROWER.contains(&role.property) || self.is_typed(&role.property, &TRANSITIVE)
    }

    fn is_typed(&self, node: &Node, class: &Node) -> bool {
        self.objects(node, &TYPE).any(|stated| stated == class)
    }
}

impl<'k> Relation<'k> {
    /// A thing's values that take no chain.
    pub fn near(&self, from: &Node) -> IndexSet<&'k Node> {
        self.step(from, &self.direct).into_iter().collect()
    }

    /// The values of any of these things, nearest first, in time that is linear in what is found.
    pub fn all<'n>(&self, from: impl IntoIterator<Item = &'n Node> + Clone) -> IndexSet<&'k Node> {
        let first = |roles| from.clone().into_iter().flat_map(|node| self.step(node, roles)).collect::<IndexSet<_>>();
        let mut all = first(&self.direct);
        for chain in &self.chains {
            let (mut found, mut visited) = (first(chain), 0);
            while let Some(&node) = found.get_index(visited) {
                found.extend(self.step(node, chain));
                visited += 1;
            }
            all.extend(found);
        }
        all
    }

    /// Each thing with each of its near values.
    pub fn pairs(&self) -> impl Iterator<Item = (&'k Node, &'k Node)> {
        let knowledge = self.knowledge;
        let pairs = self.direct.iter().flat_map(move |role| {
            let stated = knowledge.stated(&role.property);
            stated.map(|(subject, object)| if role.is_inverse { (object, subject) } else { (subject, object) })
        });
        pairs.filter(|(thing, _)| !thing.is_literal())
    }

    fn step(&self, from: &Node, roles: &IndexSet<Role>) -> Vec<&'k Node> {
        let mut found = Vec::new();
        for role in roles {
            match role.is_inverse {
                true => found.extend(self.knowledge.subjects(&role.property, from)),
                false => found.extend(self.knowledge.objects(from, &role.property)),
            }
        }
        found
    }
}
