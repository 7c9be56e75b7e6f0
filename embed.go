// Package gangway embeds the files that the compiler installs on a user's
// machine. It sits at the module's root because go:embed cannot reach upwards.
package gangway

import "embed"

// RuntimeSources holds every package of libgangway.so, which imports nothing
// else but the standard library.
//
//go:embed cmd/libgangway internal/rt internal/abi
var RuntimeSources embed.FS

// Modules holds the Fortran modules and the headers that programs use.
//
//go:embed modules
var Modules embed.FS
