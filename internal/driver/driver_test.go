package driver

import (
	"strings"
	"testing"
)

func TestPanicBecomesInternalError(t *testing.T) {
	t.Setenv("GANGWAY_TRACEBACK", "")
	err := func() (err error) {
		defer recoverAs(&err, "a.f90")
		panic("lost")
	}()
	if want := "internal error while compiling a.f90: lost"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
