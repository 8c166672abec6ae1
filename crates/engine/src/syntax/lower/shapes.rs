//! Parses each skeleton once.
//!
//! The units of a repository differ in their names and values far more than in their shape, and a skeleton holds
//! only the shape.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use foldhash::fast::FixedState;
use hcl::edit::parser::{self, Error};
use hcl::edit::structure::Body;

/// A longer skeleton is unlikely to recur.
const LONGEST_KEPT: usize = 4 << 10;
/// A parsed skeleton takes some forty times its length, so this is a few megabytes for each thread.
const MOST_BYTES_KEPT: usize = 64 << 10;

#[derive(Default)]
struct Shapes {
    parsed: HashMap<String, Rc<Body>, FixedState>,
    bytes: usize,
}

thread_local! {
    static SHAPES: RefCell<Shapes> = RefCell::default();
}

pub(super) fn parse_body(skeleton: &str) -> Result<Rc<Body>, Error> {
    SHAPES.with_borrow_mut(|shapes| {
        if let Some(body) = shapes.parsed.get(skeleton) {
            return Ok(body.clone());
        }
        let body = Rc::new(parser::parse_body(skeleton)?);
        if skeleton.len() <= LONGEST_KEPT {
            if shapes.bytes > MOST_BYTES_KEPT {
                *shapes = Shapes::default();
            }
            shapes.bytes += skeleton.len();
            shapes.parsed.insert(skeleton.to_owned(), body.clone());
        }
        Ok(body)
    })
}
