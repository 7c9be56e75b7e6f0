package directive

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gangway/internal/diag"
	"gangway/internal/fortran/prescan"
	"gangway/internal/fortran/syntax"
)

var options = prescan.Options{OpenACC: true, OpenMP: true}

func testFiles(t testing.TB) map[string][]byte {
	names, _ := filepath.Glob("testdata/*.f90")
	if len(names) == 0 {
		t.Fatal("no test files")
	}
	files := map[string][]byte{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = text
	}
	return files
}

// TestErrors wants one diagnostic on each line that has an ERROR comment, and no others.
func TestErrors(t *testing.T) {
	marker := regexp.MustCompile(`(?m)! ERROR .*$`)
	for name, text := range testFiles(t) {
		file, diags := ParseFile(name, text, options)
		for _, line := range file.Source.Lines {
			got := slices.DeleteFunc(slices.Clone(diags), func(d *diag.Diagnostic) bool { return d.Pos.Line != line })
			_, want, marked := strings.Cut(line.Text, "! ERROR ")
			message := marker.ReplaceAllString(got.Render(), "")
			if marked && (len(got) != 1 || !regexp.MustCompile("(?s)"+want).MatchString(message)) || !marked && len(got) > 0 {
				t.Errorf("%s:%d: want %q, got:\n%s", name, line.Number, want, message)
			}
		}
	}
}

func describe(d *Directive) string {
	text := string(d.Kind)
	if d.Name != nil {
		text += "=" + d.Name.Name
	}
	for _, c := range d.Clauses {
		words := slices.Concat([]string{string(c.Modifier), c.Op}, c.Words)
		for _, e := range slices.Concat(c.Vars, c.Args, []syntax.Expr{c.Arg}) {
			words = append(words, syntax.Format(e))
		}
		for _, name := range c.Commons {
			words = append(words, "/"+name.Name+"/")
		}
		for i, e := range []syntax.Expr{c.Dim, c.Static, c.DevNum} {
			if e != nil {
				words = append(words, []string{"dim=", "static=", "devnum="}[i]+syntax.Format(e))
			}
		}
		for _, deviceType := range c.DeviceTypes {
			words = append(words, "@"+deviceType)
		}
		text += fmt.Sprintf(" %s%v", c.Kind, strings.Fields(strings.Join(words, " ")))
	}
	return text
}

// outline prints directives in full, constructs with braces and other statements as dots.
func outline(list []syntax.Stmt) string {
	var parts []string
	for _, s := range list {
		switch s := s.(type) {
		case *Directive:
			parts = append(parts, describe(s))
		case *Construct:
			parts = append(parts, describe(s.Directive)+"{"+outline(s.Body)+"}"+map[bool]string{true: "end"}[s.End != nil])
		case *syntax.Do:
			parts = append(parts, "do{"+outline(s.Body)+"}")
		default:
			parts = append(parts, ".")
		}
	}
	return strings.Join(parts, "; ")
}

func TestTrees(t *testing.T) {
	for _, test := range [][2]string{
		{"@DATA pcopy(a(1:n)%b, /c/), present_or_create(zero: z) copyin(readonly:r)|@enddata", "data copy[a(1:n)%b /c/] create[zero z] copyin[readonly r]{}end"},
		{"@update host(a) if(x) async|@wait|@wait(devnum:d:queues:1,2) async(3)", "update self[a] if[x] async[]; wait wait[]; wait wait[1 2 devnum=d] async[3]"},
		{"@serial self default(none) reduction(-:s)|@end serial", "serial self[] default[none] reduction[+ s]{}end"},
		{"@loop gang(4, static:*) tile(*,2) collapse(force:2) dtype(nvidia) vector(length:8) gang(dim:2)|do|@cache(readonly:a(i))|end do|@end loop",
			"loop gang[4 static=*] tile[* 2] collapse[force 2] device_type[nvidia] vector[8 @nvidia] gang[dim=2 @nvidia]{do{cache cache[readonly a(i)]}}"},
		{"@set device_type(host) device_num(1)", "set device_type[host] device_num[1]"},
		{"@parallelloopgangvector|do|end do|@end parallel", "parallel loop gang[] vector[]{do{}}end"},
		{"@data|@kernels loop|do|end do|@end data", "data{kernels loop{do{}}}end"},
		{"@atomic|x=1|@atomic capture|x=1|y=x|@end atomic", "atomic{.}; atomic capture[]{.; .}end"},
		{"do 1 j=1,n|@serial loop|do 1 i=1,n|@atomic|1 x=1|@end atomic|@end serial loop", "do{serial loop{do{atomic{.}end}}end}"},
		{"interface|@routine(f) bind('g')|end interface|x=1|@routine", ".; routine=f bind['g']; routine; ."},
	} {
		text := strings.NewReplacer("|", "\n", "@", "!$acc ").Replace("subroutine s|" + test[0] + "|end")
		file, diags := ParseFile("f", []byte(text), options)
		if got := diags.Render() + outline(slices.Concat(file.Units[0].Spec, file.Units[0].Body)); got != test[1] {
			t.Errorf("%s:\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestBrokenMattersOnlyWithDirectives(t *testing.T) {
	for text, want := range map[string]bool{"do\nend": false, "do\n!$acc wait\nend": true} {
		if _, diags := ParseFile("f", []byte(text), options); diags.HasErrors() != want {
			t.Errorf("%q gave %q", text, diags.Render())
		}
	}
}

// FuzzParseFile wants no panic, and a span in the right order on every node.
func FuzzParseFile(f *testing.F) {
	for _, text := range testFiles(f) {
		f.Add(text, false)
	}
	f.Add([]byte("      real*8 a(2)/2*1h /\nc$acc kernels loop\nc$acc+gang\n      do 1 i=1,2\n    1 print*,(a(j),j=1,2),'x'\n      end"), true)
	f.Add([]byte("use m,only:a=>b\ntype t\ncontains\nprocedure p\nend type\nselect case(i)\ncase(1:)\nx=[real::z'f',1._k]\nend select\nend"), false)
	f.Fuzz(func(t *testing.T, text []byte, fixed bool) {
		if strings.Contains(strings.ToLower(strings.ReplaceAll(string(text), " ", "")), "include") {
			t.Skip("would read files")
		}
		file, diags := ParseFile("f", text, prescan.Options{OpenACC: true, OpenMP: true, FixedForm: fixed, FixedLineLength: 72, Backslash: fixed})
		diags.Render()
		syntax.InspectAll(file.Units, func(n syntax.Node) bool {
			if span := n.Span(); !span.Start.IsValid() || !span.End.IsValid() || span.Start.Compare(span.End) > 0 {
				t.Errorf("%T has the span %v", n, span)
			}
			return true
		})
	})
}
