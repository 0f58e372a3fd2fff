//! What the page asks of the server: one module for each of its areas.

mod dashboards;
mod describe;
mod drafts;
mod knowledge;
mod operations;
mod resources;
mod session;

use axum::{Router, middleware};

pub use self::{
    describe::{Imports, answer_sample},
    drafts::answer_preview,
    knowledge::answer_query,
};
use crate::{Console, visit};

pub fn routes(console: &Console) -> Router<Console> {
    let areas = [
        dashboards::routes(),
        describe::routes(),
        drafts::routes(),
        knowledge::routes(),
        operations::routes(),
        resources::routes(),
        session::rights(),
    ];
    let areas = areas.into_iter().fold(Router::new(), Router::merge);
    let areas = areas.route_layer(middleware::from_fn_with_state(console.clone(), visit::admit));
    session::routes().nest("/api/namespaces/{namespace}", areas)
}
