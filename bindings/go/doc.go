// Package gruntle evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone.
//
// It links gruntle's C library statically, so it needs cgo and a C compiler.
package gruntle
