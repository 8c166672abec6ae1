//! Findings about ignore rules and plans.

codes! {}
