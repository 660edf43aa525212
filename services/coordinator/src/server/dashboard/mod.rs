//! The dashboard: a page with no data of its own, and the routes that it reads with a token.

mod apps;
mod finished;
mod handlers;
mod results;
mod routes;

pub(super) use routes::routes;
