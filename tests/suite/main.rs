//! Tests of the whole product that need no other tool than git.
mod collisions;
mod expressions;
mod hosts;
mod state;
mod trees;
