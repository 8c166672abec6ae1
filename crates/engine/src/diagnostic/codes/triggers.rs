//! Findings about replacement triggers and comparisons.

codes! {}
