//! What providers say of their resource types.
