//! Tests of the whole product that need no other tool than git.
mod hosts;
mod trees;
