//! Tests of the whole product that need no other tool than git.

mod collisions;
mod docs;
mod explain;
mod diff;
mod expressions;
mod fleet;
mod floors;
mod hosts;
mod ignore;
mod ignore_properties;
mod incremental;
mod reports;
mod state;
mod trees;
mod wiring;
mod modules;
mod state;
mod trees;
mod triggers;
