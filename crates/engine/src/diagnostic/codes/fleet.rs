//! Findings about variables, layers and the wiring between units.

codes! {}
