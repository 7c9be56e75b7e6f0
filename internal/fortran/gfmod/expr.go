package gfmod

import (
	"math/big"
	"strconv"
	"strings"
)

// An Expr is a constant or a specification expression.
type Expr struct {
	Form string // CONSTANT, ARRAY, STRUCTURE, NULL, VARIABLE, OP or FUNCTION; others have no details
	Type Type
	Rank int

	Number, Imag *big.Float // of a numeric or logical CONSTANT, exactly; nil if it is not a number
	NaN          bool
	// Text is a character CONSTANT, the operator of an OP (spelt like a key of
	// File.Generics, or "()"), or the name of an intrinsic FUNCTION.
	Text   string
	Args   []*Expr // operands, arguments, elements or components; nil where absent
	Symbol *Symbol // of a VARIABLE, or of a FUNCTION that is not intrinsic
	Refs   []Ref   // of a VARIABLE
}

// A Ref is one step of a VARIABLE.
type Ref struct {
	Form      string  // FULL, ELEMENT, SECTION, COMPONENT, SUBSTRING or INQUIRY
	Args      []*Expr // the subscripts of an ELEMENT, or the bounds of a SUBSTRING
	Component string
}

var operatorSpelling = map[string]string{
	"UPLUS": "+", "UMINUS": "-", "PLUS": "+", "MINUS": "-", "TIMES": "*", "DIVIDE": "/", "POWER": "**", "PARENTHESES": "()",
	"CONCAT": "//", "AND": ".and.", "OR": ".or.", "EQV": ".eqv.", "NEQV": ".neqv.", "NOT": ".not.",
	"EQ": "==", "NE": "/=", "GT": ">", "GE": ">=", "LT": "<", "LE": "<=",
}

// expr decodes (form type rank details... (type parameters)); an empty list is nil.
func (d *decoder) expr(n node) *Expr {
	if len(n.items) == 0 {
		return nil
	}
	e := &Expr{Form: n.at(0).text, Type: d.typeSpec(n.at(1)), Rank: n.at(2).int()}
	switch e.Form {
	case "CONSTANT":
		e.constant(n.at(3).text, n.at(4).text)
	case "ARRAY", "STRUCTURE":
		for _, item := range n.at(3).items {
			if len(item.at(1).items) > 0 {
				e.Form = "IMPLIED_DO"
			}
			e.Args = append(e.Args, d.expr(item.at(0)))
		}
	case "VARIABLE":
		e.Symbol = d.optional(n.at(3))
		for _, ref := range n.at(4).items {
			e.Refs = append(e.Refs, d.ref(ref))
		}
	case "OP":
		e.Text = operatorSpelling[strings.TrimSuffix(n.at(3).text, "_SIGN")]
		for _, operand := range n.from(4) {
			if x := d.expr(operand); x != nil {
				e.Args = append(e.Args, x)
			}
		}
	case "FUNCTION":
		for _, arg := range n.at(4).items {
			e.Args = append(e.Args, d.expr(arg.at(1)))
		}
		if callee := n.at(7); callee.form == quoted {
			e.Text = callee.text
		} else {
			e.Symbol = d.optional(callee)
		}
	}
	return e
}

func (d *decoder) ref(n node) Ref {
	r := Ref{Form: n.at(0).text}
	switch r.Form {
	case "ARRAY":
		array := n.at(1)
		if r.Form = array.at(0).text; r.Form == "ELEMENT" {
			for i := range min(array.at(1).int(), len(array.items)) {
				r.Args = append(r.Args, d.expr(array.at(2+i)))
			}
		}
	case "COMPONENT":
		r.Component = d.componentNames[n.at(2).int()]
	case "SUBSTRING":
		r.Args = []*Expr{d.expr(n.at(1)), d.expr(n.at(2))}
	}
	return r
}

// precision holds every integer and real kind exactly.
const precision = 128

func (e *Expr) constant(first, second string) {
	switch e.Type.Name {
	case "INTEGER", "LOGICAL":
		if i, ok := new(big.Int).SetString(first, 10); ok {
			e.Number = new(big.Float).SetInt(i)
		}
	case "REAL":
		e.Number, e.NaN = parseReal(first), strings.Contains(first, "@NaN@")
	case "COMPLEX":
		e.Number, e.Imag = parseReal(first), parseReal(second)
	case "CHARACTER":
		e.Text = unescape(second)
	}
}

// parseReal decodes a hexadecimal fraction with a power of 16, as in "-0.18@1".
func parseReal(text string) *big.Float {
	if strings.Contains(text, "@Inf@") {
		return new(big.Float).SetInf(strings.Contains(text, "-"))
	}
	fraction, power, _ := strings.Cut(text, "@")
	exponent, err := strconv.ParseInt(power, 10, 16)
	x, _, fractionErr := big.ParseFloat(fraction, 16, precision, big.ToNearestEven)
	if err != nil || fractionErr != nil {
		return nil
	}
	return x.SetMantExp(x, 4*int(exponent))
}

// unescape decodes \\ and \U followed by eight hexadecimal digits, to one byte each.
func unescape(text string) string {
	var b []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+10 <= len(text) && text[i+1] == 'U' {
			code, _ := strconv.ParseUint(text[i+2:i+10], 16, 32)
			c, i = byte(code), i+9
		} else if c == '\\' {
			i++
		}
		b = append(b, c)
	}
	return string(b)
}
