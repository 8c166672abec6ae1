//! Tests of the whole product that need no other tool than git.
mod collisions;
mod hosts;
mod state;
mod trees;
