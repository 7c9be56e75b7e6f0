// Package flags turns a command line in the manner of nvfortran or gfortran
// into a Config.
//
// table.go lists every flag, and lists.go the words of those that take a list.
// A flag is translated, accepted because it cannot change what a program means,
// or refused by name. parse.go matches arguments against the table, and
// help.go prints it.
package flags

import (
	"path/filepath"
	"slices"
	"strings"

	"gangway/internal/compile"
)

// A Goal is the step after which the command stops.
type Goal int

// The goals. Of two that are asked for, the later in this list wins.
const (
	Link       Goal = iota // an executable or a shared library
	Compile                // an object file for each source
	Check                  // only messages and .mod files
	Preprocess             // preprocessed text
	Version
	Help
)

// A Kind says what an Input is.
type Kind int

// The kinds of input.
const (
	Fortran    Kind = iota
	C               // or anything else that cc compiles
	Object          // or a library
	LinkerFlag      // its place among the objects matters
)

// An Input is a file, or a flag for the linker.
type Input struct {
	Kind       Kind
	Name       string
	FixedForm  bool
	Preprocess bool
}

// Stem returns the file's name without its folder and suffix.
func (in Input) Stem() string {
	return strings.TrimSuffix(filepath.Base(in.Name), filepath.Ext(in.Name))
}

// A Config is everything that a command line asks for.
type Config struct {
	Goal   Goal
	Inputs []Input
	Output string // empty for the default name

	// Language lacks what differs from file to file: the form and the folders.
	Language      compile.Options
	IncludeDirs   []string
	ModuleDir     string // where .mod files go; empty for the current folder
	DefaultDevice string // the device type that the program starts with; empty for the runtime's choice

	Optimise string   // the -O flag for host code
	Debug    []string // -g flags, for every compiler
	Machine  []string // -m flags, for every compiler
	Macros   []string // for the preprocessor
	Common   []string // for gfortran, the user's C files and the link
	Fortran  []string // for gfortran

	Remarks    bool // -Minfo
	Keep       bool
	Verbose    bool
	NoWarnings bool

	fixedForm, preprocess *bool // nil lets each file's suffix decide
	debugUnoptimised      bool
	gnuReal8, gnuDouble8  bool
	real8Intrinsics       bool
}

// Sources returns the inputs that are to be compiled.
func (c *Config) Sources() []Input {
	return slices.DeleteFunc(slices.Clone(c.Inputs), func(in Input) bool { return in.Kind != Fortran && in.Kind != C })
}

// Files returns the inputs that name files.
func (c *Config) Files() []Input {
	return slices.DeleteFunc(slices.Clone(c.Inputs), func(in Input) bool { return in.Kind == LinkerFlag })
}
