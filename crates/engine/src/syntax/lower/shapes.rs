//! Parses each skeleton once.
//!
//! The values of attributes differ in their names and strings far more than in their shape, and a skeleton holds only
//! the shape.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use foldhash::fast::FixedState;
use hcl::edit::expr::Expression;
use hcl::edit::parser::{self, Error};

/// A longer skeleton is unlikely to recur.
const LONGEST_KEPT: usize = 1 << 9;
/// A parsed skeleton takes some hundred times its length, so this is a few megabytes for each thread.
const MOST_BYTES_KEPT: usize = 32 << 10;

#[derive(Default)]
struct Shapes {
    parsed: HashMap<String, Rc<Expression>, FixedState>,
    bytes: usize,
}

thread_local! {
    static SHAPES: RefCell<Shapes> = RefCell::default();
}

pub(super) fn parse(skeleton: &str) -> Result<Rc<Expression>, Error> {
    SHAPES.with_borrow_mut(|shapes| {
        if let Some(parsed) = shapes.parsed.get(skeleton) {
            return Ok(parsed.clone());
        }
        let parsed = Rc::new(parser::parse_expr(skeleton)?);
        if skeleton.len() <= LONGEST_KEPT {
            if shapes.bytes > MOST_BYTES_KEPT {
                *shapes = Shapes::default();
            }
            shapes.bytes += skeleton.len();
            shapes.parsed.insert(skeleton.to_owned(), parsed.clone());
        }
        Ok(parsed)
    })
}
