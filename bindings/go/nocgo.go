//go:build !cgo

package gruntle

// The compiler quotes this name, and reports nothing else.
var _ = gruntle_needs_cgo__install_a_C_compiler_and_set_CGO_ENABLED_to_1
