package gruntle

// A released module carries the library, and has a file for each platform in place of this one.

// #cgo pkg-config: gruntle-static
import "C"
