package support

import (
	"errors"
	"slices"
	"testing"
)

func TestUseOrder(t *testing.T) {
	got := useOrder(files{
		"a.f90": []byte("module a\n  use kinds, only: k\n  use iso_c_binding\nend module a\n"),
		"b.h":   []byte("use a\n"),
		"z.f90": []byte("module kinds ! comment\ninterface g\n  module procedure a\nend interface\nend module\n"),
	})
	if want := []string{"z.f90", "a.f90"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInstallKeepsOnlyWhatSucceeded(t *testing.T) {
	t.Setenv("GANGWAY_DATA_DIR", t.TempDir())
	broken, fills := errors.New("broken"), 0
	for _, outcome := range []error{broken, nil, nil} {
		_, err := install(t.Context(), "thing", func(string) error { fills++; return outcome })
		if !errors.Is(err, outcome) {
			t.Errorf("got %v, want %v", err, outcome)
		}
	}
	if fills != 2 {
		t.Errorf("filled %d times, want once for the failure and once for good", fills)
	}
}
