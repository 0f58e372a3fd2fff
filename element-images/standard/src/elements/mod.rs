//! The list of elements. Each has a folder with its code, its description and an example.

use penstock_runtime::Catalog;

use crate::Description;

macro_rules! text {
    ($folder:ident, $file:literal) => {
        include_str!(concat!(stringify!($folder), "/", $file))
    };
}

/// Each line gives the trait that an element implements (such as `element` or `stateful`), its name, and its type.
macro_rules! elements {
    ($($kind:ident $name:literal $folder:ident::$element:ident,)*) => {
        $(mod $folder;)*

        /// Every standard element, for the runtime.
        pub fn catalog() -> Catalog {
            Catalog::default()$(.$kind::<$folder::$element>($name, text!($folder, "element.yaml")))*
        }

        /// The texts of every standard element.
        pub fn descriptions() -> &'static [Description] {
            &[$(Description {
                name: $name,
                manifest: text!($folder, "element.yaml"),
                example: text!($folder, "example.yaml"),
            },)*]
        }
    };
}

elements! {
    stateful "absence" absence::Absence,
    stateful "batch-aggregate" batch_aggregate::BatchAggregate,
    stateful "calendar-aggregate" calendar_aggregate::CalendarAggregate,
    stateful "compose" compose::Compose,
    stateful "count-members" count_members::CountMembers,
    stateful "geofence" geofence::Geofence,
    stateful "increase" increase::Increase,
    stateful "live-aggregate" live_aggregate::LiveAggregate,
    stateful "moving-aggregate" moving_aggregate::MovingAggregate,
    stateful "observe" observe::Observe,
    stateful "rank" rank::Rank,
    stateful "sequence" sequence::Sequence,
    stateful "session-aggregate" session_aggregate::SessionAggregate,
    source "simulator" simulator::Simulator,
    stateful "sparql-agent" sparql_agent::SparqlAgent,
    stateful "top-k" top_k::TopK,
    stateful "window-aggregate" window_aggregate::WindowAggregate,
    element "bridge" bridge::Bridge,
    element "cast" cast::Cast,
    element "classify" classify::Classify,
    element "compute" compute::Compute,
    element "convert-unit" convert_unit::ConvertUnit,
    element "filter" filter::Filter,
    element "grid" grid::Grid,
    element "kafka-publisher" kafka_publisher::KafkaPublisher,
    element "label" label::Label,
    element "lookup" lookup::Lookup,
    element "numeric-filter" numeric_filter::NumericFilter,
    element "project" project::Project,
    element "rename" rename::Rename,
    element "route" route::Route,
    element "template" template::Template,
    element "text-filter" text_filter::TextFilter,
    element "time-between" time_between::TimeBetween,
    element "unnest" unnest::Unnest,
    element "validate" validate::Validate,
    stateful "union" union::Union,
    element "log" log::Log,
    stateful "deduplicate" deduplicate::Deduplicate,
    stateful "throttle" throttle::Throttle,
    stateful "sample" sample::Sample,
    stateful "on-change" on_change::OnChange,
    stateful "threshold" threshold::Threshold,
    stateful "motion" motion::Motion,
    stateful "join" join::Join,
    stateful "pattern" pattern::Pattern,
    stateful "pivot" pivot::Pivot,
    stateful "outlier" outlier::Outlier,
    stateful "flatline" flatline::Flatline,
    stateful "failover" failover::Failover,
    stateful "silence" silence::Silence,
    stateful "time-in-state" time_in_state::TimeInState,
    stateful "follow-schedule" follow_schedule::FollowSchedule,
    element "in-place" in_place::InPlace,
    element "in-schedule" in_schedule::InSchedule,
    stateful "in-state" in_state::InState,
    element "in-polygon" in_polygon::InPolygon,
    stateful "polygon-geofence" polygon_geofence::PolygonGeofence,
    shown "dashboard" dashboard::Dashboard,
    shown "notification" notification::Notification,
}
