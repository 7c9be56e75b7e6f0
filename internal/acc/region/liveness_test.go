package region

import (
	"strings"
	"testing"

	"gangway/internal/acc/directive"
	"gangway/internal/fortran/prescan"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// In each source | ends a line, and @ is a region that assigns t.
func TestLiveness(t *testing.T) {
	tests := []struct {
		source string
		live   bool
	}{
		{"@|end", false},
		{"@|print *, t|end", true},
		{"@|t = 1|print *, t|end", false},
		{"@|t = t + 1|end", true},
		{"@|if (c > 0) t = 1|print *, t|end", true},
		{"@|if (c > 0) then|t = 1|else|t = 2|end if|print *, t|end", false},
		{"@|do i = 1, n|t = i|x = t|end do|end", false},
		{"@|do i = 1, n|t = i|end do|x = t|end", true},
		{"integer t|@|do t = 1, n|x = t|end do|end", false},
		{"integer t|@|print *, [(t, t = 1, 3)], p%t|end", false},
		{"do i = 1, n|x = t|@|end do|end", true},
		{"do i = 1, n|@|end do|end", false},
		{"do while (t < 1)|@|end do|end", true},
		{"do|@|if (c > 0) exit|t = 0|end do|x = t|end", true},
		{"do|x = t|@|if (c > 0) cycle|t = 0|end do|end", true},
		{"10 x = t|@|if (c > 0) go to 10|end", true},
		{"@|go to 10|x = t|10 end", false},
		{"@|read (*, *, end=10) x|t = 0|10 x = t|end", true},
		{"@|not fortran t|end", true},
		{"@|!$acc parallel loop|do i = 1, n|t = i|x = t|end do|end", false},
		{"@|!$acc parallel loop private(t)|do i = 1, n|call set(t)|end do|end", false},
		{"@|!$acc serial|t = 1|!$acc end serial|x = t|end", true},
		{"@|t = 0|!$acc update self(t)|end", true},
		{"@|!$omp parallel do private(t)|do i = 1, n|t = 0|end do|end", false},
		{"@|!$omp single|t = 0|!$omp end single|x = t|end", true},
		{"!$omp parallel reduction(+:t)|@|!$omp end parallel|end", true},
		{"f(x) = x + t|@|y = f(1.0)|end", true},
		{"save t|@|end", false},
		{"subroutine s|save t|@|end", true},
		{"subroutine s(t)|@|end", true},
		{"subroutine s(t)|value t|@|end", false},
		{"common t|@|end", true},
		{"real t|@|call s|contains|subroutine s|x = t|end subroutine|end", true},
		{"real t|@|call s|contains|subroutine s|real t|x = t|end subroutine|end", false},
		{"real t|call s|contains|subroutine s|@|end subroutine|end", false},
		{"real t|call s|x = t|contains|subroutine s|@|end subroutine|end", true},
		{"real t|call u|contains|subroutine u|call s|x = t|end subroutine|subroutine s|@|end subroutine|end", true},
	}
	expand := strings.NewReplacer("@", "!$acc kernels\nt = 7\n!$acc end kernels", "|", "\n")
	for _, test := range tests {
		file, errs := directive.ParseFile("test.f90", []byte(expand.Replace(test.source)), prescan.Options{OpenACC: true, OpenMP: true})
		if errs.HasErrors() {
			t.Fatalf("%s: %s", test.source, errs.Render())
		}
		var unit *syntax.Unit
		var region *directive.Construct
		syntax.InspectAll(file.Units, func(n syntax.Node) bool {
			if u, ok := n.(*syntax.Unit); ok && region == nil {
				unit = u
			} else if c, ok := n.(*directive.Construct); ok && region == nil {
				region = c
			}
			return true
		})
		program := sema.Analyze(file, sema.Options{})
		scope := program.ScopeOf(unit)
		sym, err := scope.Lookup("t", region.Pos())
		if err != nil {
			t.Fatalf("%s: %v", test.source, err)
		}
		if got := newLiveness(program).after(region, scope, sym, "t"); got != test.live {
			t.Errorf("%s: live is %v", test.source, got)
		}
	}
}
