//! A deadband that the server is asked to apply, and the watch over whether it does so rightly.
//!
//! A deadband counts from the value that was last reported. Some servers count from the value before, and so never
//! report a slow drift, however far it goes.

use opcua::types::{DataChangeFilter, DataChangeTrigger, DeadbandType, ExtensionObject, NodeId, StatusCode, Variant};
use penstock_model::units::Conversion;

pub struct Deadband {
    /// In the field's unit.
    stated: f64,
    /// Once it is subscribed to: the node, and the width in that node's unit.
    asked: Option<(NodeId, f64)>,
    reported: Option<f64>,
    /// The last look found a value beyond the band, which may only have been on its way.
    is_overdue: bool,
}

impl Deadband {
    pub fn new(stated: f64) -> Self {
        Self { stated, asked: None, reported: None, is_overdue: false }
    }

    /// `conversion` leads from the node's unit to the field's.
    pub fn filter(&mut self, node: &NodeId, conversion: Conversion) -> ExtensionObject {
        let deadband_value = self.stated / (conversion.apply(1.0) - conversion.apply(0.0)).abs();
        self.asked = Some((node.clone(), deadband_value));
        let (trigger, deadband_type) = (DataChangeTrigger::StatusValue, DeadbandType::Absolute as u32);
        ExtensionObject::from_message(DataChangeFilter { trigger, deadband_type, deadband_value })
    }

    /// A node that is not there says nothing about its filter.
    pub fn is_refused_by(&self, status: StatusCode) -> bool {
        let is_refused = status.is_bad() && status != StatusCode::BadNodeIdUnknown;
        if is_refused {
            tracing::warn!(%status, deadband = self.stated, "the server refuses a deadband, so every change is taken");
        }
        is_refused
    }

    /// Its node, if the server has reported a value for it.
    pub fn node(&self) -> Option<NodeId> {
        self.asked.as_ref().filter(|_| self.reported.is_some()).map(|(node, _)| node.clone())
    }

    pub fn note(&mut self, reported: Option<&Variant>) {
        (self.reported, self.is_overdue) = (reported.and_then(Variant::as_f64), false);
    }

    /// Whether two looks in a row have found the value beyond the band, with no report between them.
    pub fn is_broken_by(&mut self, value: &Variant) -> bool {
        let distance = value.as_f64().zip(self.reported).map(|(value, reported)| (value - reported).abs());
        let is_beyond = distance.zip(self.asked.as_ref()).is_some_and(|(distance, (_, width))| distance > *width);
        let is_broken = std::mem::replace(&mut self.is_overdue, is_beyond) && is_beyond;
        if is_broken {
            tracing::warn!("the server has not reported a value beyond its deadband, so every change is taken");
        }
        is_broken
    }
}
