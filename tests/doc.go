// Package tests holds the end-to-end tests, which use gangway as a user does.
//
// programs/ has self-checking Fortran programs, each run on every device type,
// and scripts/ has sequences of commands. docs/testing.md describes both forms.
package tests
