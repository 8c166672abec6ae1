//! Tests of the whole product that need no other tool than git.

#[cfg(unix)]
mod action;
mod blindness;
mod checkouts;
mod collisions;
mod confinement;
mod copies;
mod diff;
mod docs;
mod editor;
mod explain;
mod expressions;
mod faults;
mod fleet;
mod floors;
mod given_files;
mod half_typed;
mod hosts;
mod ignore;
mod ignore_properties;
mod incremental;
mod limits;
mod modules;
mod mutations;
mod ordinary_files;
mod plan;
mod providers;
mod reach;
mod released;
mod reports;
mod secrets;
mod stability;
mod state;
mod trees;
mod triggers;
mod wiring;
