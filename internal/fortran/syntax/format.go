package syntax

import (
	"fmt"
	"strconv"
	"strings"
)

// Format returns e as standard Fortran on one line. It adds no parentheses: a
// parsed tree holds those that it needs.
func Format(e Expr) string {
	switch e := e.(type) {
	case *Ident:
		return e.Name
	case *IntLit:
		return e.Digits + prefixed("_", e.Kind)
	case *RealLit:
		return e.Text + prefixed("_", e.Kind)
	case *ComplexLit:
		return "(" + Format(e.Re) + ", " + Format(e.Im) + ")"
	case *LogicalLit:
		return "." + strconv.FormatBool(e.Value) + "." + prefixed("_", e.Kind)
	case *StringLit:
		if e.Kind != nil {
			return Format(e.Kind) + "_" + e.Text
		}
		return e.Text
	case *BOZLit:
		return map[int]string{2: "b", 8: "o", 16: "z"}[e.Base] + "'" + e.Digits + "'"
	case *Unary:
		if e.Op[0] == '.' {
			return string(e.Op) + " " + Format(e.X)
		}
		return string(e.Op) + Format(e.X)
	case *Binary:
		if e.Op == Mul || e.Op == Div || e.Op == Pow {
			return Format(e.X) + string(e.Op) + Format(e.Y)
		}
		return Format(e.X) + " " + string(e.Op) + " " + Format(e.Y)
	case *Paren:
		return "(" + Format(e.X) + ")"
	case *Apply:
		return Format(e.X) + "(" + formatArgs(e.Args) + ")"
	case *Range:
		return Format(e.Lo) + ":" + Format(e.Hi) + prefixed(":", e.Step)
	case *Star:
		return "*"
	case *AltReturn:
		return "*" + strconv.Itoa(e.Label)
	case *Component:
		return Format(e.X) + "%" + e.Name.Name
	case *Coindex:
		return Format(e.X) + "[" + formatArgs(e.Args) + "]"
	case *ArrayCons:
		return "[" + typePrefix(e.Type) + formatList(e.Items) + "]"
	case *ImpliedDo:
		return fmt.Sprintf("(%s, %s%s = %s, %s%s)", formatList(e.Items), typePrefix(e.Type),
			e.Var.Name, Format(e.Lo), Format(e.Hi), prefixed(", ", e.Step))
	}
	return ""
}

// prefixed formats an optional part.
func prefixed(prefix string, e Expr) string {
	if e == nil {
		return ""
	}
	return prefix + Format(e)
}

func formatList(list []Expr) string {
	parts := make([]string, len(list))
	for i, e := range list {
		parts[i] = Format(e)
	}
	return strings.Join(parts, ", ")
}

func formatArgs(args []*Arg) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = Format(arg.Value)
		if arg.Keyword != "" {
			parts[i] = arg.Keyword + "=" + parts[i]
		}
	}
	return strings.Join(parts, ",")
}

// typePrefix formats the optional `type ::` of a constructor.
func typePrefix(t *TypeSpec) string {
	if t == nil {
		return ""
	}
	name, params := string(t.Base), t.Params
	if t.Name != nil {
		name = t.Name.Name
	}
	if t.Size != 0 {
		name += "*" + strconv.Itoa(t.Size)
	}
	if t.Len != nil {
		params = append(params, &Arg{Keyword: "len", Value: t.Len})
	}
	if t.Kind != nil {
		params = append(params, &Arg{Keyword: "kind", Value: t.Kind})
	}
	if len(params) > 0 {
		name += "(" + formatArgs(params) + ")"
	}
	return name + " :: "
}
