package syntax

import (
	"slices"
	"strings"

	"gangway/internal/diag"
	"gangway/internal/fortran/prescan"
)

// Parse returns the tree of a source. It never fails: see BadStmt and File.Broken.
func Parse(source *prescan.Source) *File {
	p := &parser{file: &File{Source: source}, rest: source.Statements}
	for len(p.rest) > 0 {
		n := p.linesBeforeUnit()
		if n == len(p.rest) {
			spec := new([]Stmt)
			if units := p.file.Units; len(units) > 0 {
				spec = &units[len(units)-1].Spec
			}
			p.looseLines(spec, n)
			break
		}
		u, _ := p.header((*Cursor).programUnitHeader, n)
		if u == nil {
			u = p.headlessProgram()
		}
		p.unitBody(u, false)
		p.file.Units = append(p.file.Units, u)
	}
	if units := p.file.Units; len(units) > 0 {
		p.file.Extent = diag.Span{Start: units[0].Pos(), End: p.last}
	}
	return p.file
}

// headlessProgram starts a main program that has no program statement.
func (p *parser) headlessProgram() *Unit {
	first := p.rest[0].Pos(0)
	if label := p.rest[0].LabelSpan.Start; label.IsValid() {
		first = label
	}
	if slices.ContainsFunc(p.file.Units, func(u *Unit) bool { return u.Kind == Program }) {
		p.fail(diag.Errorf(first, "this statement is outside any program unit"))
	}
	header := diag.Span{Start: first, End: first}
	return &Unit{Loc: Loc{header}, Kind: Program, Header: header}
}

// linesBeforeUnit counts the directives and unresolved include lines that come next.
func (p *parser) linesBeforeUnit() int {
	for i, stmt := range p.rest {
		if stmt.Kind == prescan.Fortran && !isIncludeLine(stmt) {
			return i
		}
	}
	return len(p.rest)
}

func isIncludeLine(stmt *prescan.Statement) bool {
	rest, ok := strings.CutPrefix(stmt.Folded, "include")
	rest = strings.TrimSpace(rest)
	return ok && rest != "" && isQuote(rest[0])
}

// header reads the first statement of a unit, if that comes after the next n
// lines. Those lines start the unit's Spec.
func (p *parser) header(rule func(*Cursor) *Unit, n int) (*Unit, *diag.Diagnostic) {
	if n == len(p.rest) {
		return nil, nil
	}
	u, err := attempt(p.file.Source, p.rest[n], rule)
	if err != nil {
		return nil, err
	}
	for range n {
		if line, ok := p.next((*Cursor).statement).(*AccLine); ok {
			line.BeforeUnit = true
			u.Spec = append(u.Spec, line)
		}
	}
	u.Loc = p.skip().Loc
	u.Header = u.Extent
	return u, nil
}

// looseLines adds to spec the next n lines, which stand between procedures but before none.
func (p *parser) looseLines(spec *[]Stmt, n int) {
	for range n {
		s := p.next((*Cursor).statement)
		if line, ok := s.(*AccLine); ok && !isNamedRoutine(line.Line) {
			p.fail(diag.Errorf(line.Pos(), "this directive is outside any procedure"))
		}
		*spec = append(*spec, s)
	}
}

func isNamedRoutine(stmt *prescan.Statement) bool {
	return stmt.Kind == prescan.OpenACC && strings.HasPrefix(strings.ReplaceAll(stmt.Folded, " ", ""), "routine(")
}

// procedure reads the procedure that comes next in an interface block or after
// contains, or returns nil. Lines that belong to no procedure go to loose.
func (p *parser) procedure(rule func(*Cursor) *Unit, loose *[]Stmt, hostNames bool) (*Unit, *diag.Diagnostic) {
	for len(p.rest) > 0 && (isNamedRoutine(p.rest[0]) || isIncludeLine(p.rest[0])) {
		p.looseLines(loose, 1)
	}
	n := p.linesBeforeUnit()
	u, err := p.header(rule, n)
	if u == nil {
		p.looseLines(loose, n)
		return nil, err
	}
	p.unitBody(u, hostNames)
	return u, nil
}

// unitBody reads what follows a unit's header.
func (p *parser) unitBody(u *Unit, hostNames bool) {
	defer p.enter()()
	list, d := p.block()
	spec, body := splitSpec(list, hasStmtFuncForm)
	u.Spec, u.Body = append(u.Spec, spec...), body
	if d != nil && d.keyword == "contains" {
		u.ContainsStmt = &d.Marker
		for {
			inner, err := p.procedure((*Cursor).subprogramHeader, &u.Spec, true)
			if inner == nil {
				d = p.dividerOr(err)
				break
			}
			u.Contains = append(u.Contains, inner)
		}
	}
	findStmtFuncs(u, hostNames || u.Kind == Submodule)
	u.End = p.closeWith(d, u.Pos(), "end "+string(u.Kind), "end")
	u.Extent.End = p.last
}

// dividerOr reads the divider that should come next. If none does, the error is
// err, and statements are skipped up to one.
func (p *parser) dividerOr(err *diag.Diagnostic) *divider {
	if len(p.rest) > 0 {
		if d, _ := attempt(p.file.Source, p.rest[0], (*Cursor).divider); d == nil {
			p.fail(err)
		}
	}
	_, d := p.block()
	return d
}

func (p *parser) interfaceBody(s *Interface) {
	for {
		body, err := p.procedure((*Cursor).procedureHeader, &s.Others, false)
		if body != nil {
			s.Bodies = append(s.Bodies, body)
			continue
		}
		if len(p.rest) > 0 {
			if names, err := attempt(p.file.Source, p.rest[0], (*Cursor).procedureList); err == nil {
				p.skip()
				s.Procedures = append(s.Procedures, names...)
				continue
			}
		}
		p.closeWith(p.dividerOr(err), s.Pos(), "end interface")
		return
	}
}

func (p *parser) typeBody(def *TypeDef) {
	component := func(c *Cursor) Stmt {
		if c.Rest() == "sequence" {
			c.Expect("sequence")
			return &Marker{}
		}
		return c.statement()
	}
	list, d := p.list(component)
	count := len(list)
	def.Components = slices.DeleteFunc(list, func(s Stmt) bool { _, ok := s.(*Marker); return ok })
	def.Sequence = len(def.Components) < count
	if d != nil && d.keyword == "contains" {
		def.Bindings, d = p.list((*Cursor).binding)
	}
	p.closeWith(d, def.Pos(), "end type")
}

func (p *parser) enumBody(enum *Enum) {
	for {
		switch s := p.next((*Cursor).statement).(type) {
		case *enumerators:
			enum.Enumerators = append(enum.Enumerators, s.list...)
		case *divider, nil:
			d, _ := s.(*divider)
			p.closeWith(d, enum.Pos(), "end enum")
			return
		default:
			p.fail(diag.Errorf(s.Pos(), "expected an enumerator or 'end enum'"))
		}
	}
}
