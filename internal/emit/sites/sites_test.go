package sites

import (
	"strings"
	"testing"

	"gangway/internal/acc/region"
	"gangway/internal/diag"
	"gangway/internal/fortran/prescan"
)

func emit(file, text string) (Output, []*region.Site) {
	line := &diag.Line{File: file, Number: 3, Text: text}
	pos := diag.Pos{Line: line, Column: 1}
	list := []*region.Site{{Kind: region.DataSite, Pos: pos}, {Kind: region.EndDataSite, Pos: pos}}
	return Emit(&prescan.Source{Name: file, Lines: []*diag.Line{line}}, &region.File{Sites: list}), list
}

func TestEntriesFollowTheText(t *testing.T) {
	entry := func(file, text string, i int) string {
		out, list := emit(file, text)
		return out.Entries[list[i]]
	}
	if entry("a/x.f90", "one", 0) != entry("b/x.f90", "one", 0) {
		t.Error("the entry depends on the folder")
	}
	if entry("x.f90", "one", 0) == entry("x.f90", "two", 0) {
		t.Error("two texts share an entry")
	}
	if entry("x.f90", "one", 0) == entry("x.f90", "one", 1) {
		t.Error("two sites of one line share an entry")
	}
}

func TestFileNameStaysText(t *testing.T) {
	out, _ := emit("a\"\\\n??/é1.f90", "")
	if want := `.file = "a\"\\\n?\?/\303\2511.f90"`; !strings.Contains(string(out.C), want) {
		t.Errorf("no %s in\n%s", want, out.C)
	}
}
