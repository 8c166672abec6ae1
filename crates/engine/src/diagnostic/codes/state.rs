//! Findings about state addresses.

codes! {}
