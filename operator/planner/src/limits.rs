//! How large a manifest may be. Each limit is far above real use, and keeps planning quick.

/// Levels of objects and lists in one document.
pub const NESTING: usize = 64;
/// Values in one document.
pub const VALUES: usize = 1_000_000;
/// Characters in the name of a resource, a step or a port.
pub const NAME: usize = 253;
/// Steps in one pipeline.
pub const STEPS: usize = 20_000;
/// Steps in a pipeline that an editor asks about.
pub const DRAFT_STEPS: usize = 2_000;
/// Requirements, parameters or output ports of one element.
pub const PORTS_AND_PARAMETERS: usize = 1_000;
/// Fields in one event, nested ones included.
pub const FIELDS: usize = 10_000;
/// Characters in the name of a field.
pub const FIELD_NAME: usize = 1_024;
/// Levels of objects and lists in one event.
pub const FIELD_NESTING: usize = 16;
/// The fields of all inputs and outputs of a pipeline's steps, taken together.
pub const FIELDS_IN_PLAN: usize = 2_000_000;
/// Errors that are reported about one resource.
pub const ERRORS: usize = 25_000;
/// Tasks of a pipeline, and so replicas of a stage.
pub const TASKS: u32 = 1_024;
/// Resources, node selectors and tolerations of one step, taken together.
pub const PLACEMENT: usize = 100;
/// Copies of a topic's partition.
pub const REPLICATION: u32 = 9;
/// Contexts of one pipeline.
pub const CONTEXTS: usize = 32;
/// Steps of all the readers of a stream whose adapter collects only what they need.
pub const READERS_STEPS: usize = 20_000;
/// Standbys of one stream step.
pub const STANDBYS: usize = 8;
/// The work of checking a pipeline's standbys: each costs about as much as the pipeline has steps.
pub const STANDBY_EFFORT: usize = 100_000;
/// The other runtimes of one element.
pub const RUNTIMES: usize = 8;
/// Bytes in a query.
pub const QUERY_BYTES: usize = 65_536;
/// Words and signs in a query.
pub const QUERY_TOKENS: usize = 10_000;
/// Subqueries, operators and calls inside one another in a query.
pub const QUERY_NESTING: usize = 64;
/// Tables of one FROM.
pub const QUERY_TABLES: usize = 8;
/// Columns of one SELECT.
pub const QUERY_COLUMNS: usize = 1_000;
/// Steps to which a query compiles.
pub const QUERY_STEPS: usize = 500;
/// Ways by which events can come to one step of a query. Each WITH that reads the one before it twice doubles them.
pub const QUERY_WAYS: usize = 1_000;
/// Errors and warnings that are reported about a query.
pub const QUERY_ERRORS: usize = 100;
