package syntax

import (
	"strconv"
	"strings"

	"gangway/internal/diag"
)

var bozBases = map[byte]int{'b': 2, 'o': 8, 'z': 16, 'x': 16}

// literal reads a constant with no sign, or returns nil if none comes next.
func (c *Cursor) literal() Expr {
	start := c.Offset()
	word := leading(c.Rest(), isNameChar)
	if isQuote(c.at(start + len(word))) {
		switch {
		case word == "":
			return c.stringLit(start, nil)
		case len(word) == 1 && bozBases[word[0]] != 0:
			c.Advance(1)
			digits := c.quoted()
			return &BOZLit{c.exprSince(start), bozBases[word[0]], strings.ToLower(digits[1 : len(digits)-1])}
		case len(word) > 1 && strings.HasSuffix(word, "_"):
			kind := c.kindWord(word[:len(word)-1])
			c.Advance(1)
			return c.stringLit(start, kind)
		}
	}
	if isDigit(c.at(start)) || c.at(start) == '.' && isDigit(c.at(start+1)) {
		return c.numberLit()
	}
	if word := c.AcceptAny(".true.", ".false."); word != "" {
		kind := c.kindSuffix()
		return &LogicalLit{c.exprSince(start), word == ".true.", kind}
	}
	return nil
}

func (c *Cursor) numberLit() Expr {
	start := c.Offset()
	digitsFrom := func(i int) int { return i + len(leading(c.text[i:], isDigit)) }
	whole := digitsFrom(start)
	i := whole
	if c.at(i) == 'h' && isMasked(c.at(i+1)) {
		c.end = i + 1 + len(leading(c.text[i+1:], isMasked))
		return &StringLit{ExprInfo: c.exprSince(start), Value: c.stmt.Text[i+1 : c.end], Text: c.stmt.Text[start:c.end], Hollerith: true}
	}
	if c.at(i) == '.' && dotted(c.text[i:]) == "" { // 1.eq.2 has no real number
		i = digitsFrom(i + 1)
	}
	if letter := c.at(i); letter == 'e' || letter == 'd' || letter == 'q' {
		exponent := i + 1
		if c.at(exponent) == '+' || c.at(exponent) == '-' {
			exponent++
		}
		if isDigit(c.at(exponent)) {
			i = digitsFrom(exponent)
		}
	}
	c.end = i
	kind := c.kindSuffix()
	if i == whole {
		return &IntLit{c.exprSince(start), c.text[start:i], kind}
	}
	return &RealLit{c.exprSince(start), c.text[start:i], kind}
}

// kindSuffix reads "_" kind if that comes next.
func (c *Cursor) kindSuffix() Expr {
	if !c.Accept("_") {
		return nil
	}
	word := leading(c.Rest(), isNameChar)
	if word == "" {
		c.Expected("a kind")
	}
	return c.kindWord(word)
}

// kindWord reads word, which comes next, as a number or a name.
func (c *Cursor) kindWord(word string) Expr {
	if isDigit(word[0]) {
		return c.digits()
	}
	start := c.Offset()
	c.Advance(len(word))
	return &Ident{c.exprSince(start), word}
}

// digits reads an integer that has no kind, and that a name may follow in fixed form.
func (c *Cursor) digits() *IntLit {
	start := c.Offset()
	c.number()
	return &IntLit{ExprInfo: c.exprSince(start), Digits: c.text[start:c.end]}
}

// quoted reads a string and returns it as written.
func (c *Cursor) quoted() string {
	start := c.Offset()
	quote := c.at(start)
	if !isQuote(quote) {
		c.Expected("a string")
	}
	i := start
	for c.at(i) == quote { // a doubled quote looks like a second string
		if i += 1 + len(leading(c.text[i+1:], isMasked)); c.at(i) != quote {
			c.Fail(diag.Errorf(c.Pos(), "the string has no closing quote"))
		}
		i++
	}
	c.end = i
	return c.stmt.Text[start:i]
}

func (c *Cursor) stringLit(start int, kind Expr) Expr {
	text := c.quoted()
	if base := bozBases[c.at(c.end)]; base != 0 && !isNameChar(c.at(c.end+1)) {
		c.end++
		return &BOZLit{c.exprSince(start), base, strings.ToLower(text[1 : len(text)-1])}
	}
	return &StringLit{ExprInfo: c.exprSince(start), Value: unquote(text, c.options.Backslash), Text: text, Kind: kind}
}

// unquote returns the value of a well-formed string.
func unquote(text string, escapes bool) string {
	quote, rest := text[0], text[1:len(text)-1]
	var value strings.Builder
	for rest != "" {
		char, n := rest[:1], 1
		if rest[0] == quote {
			n = 2
		} else if rest[0] == '\\' && escapes {
			char, n = unescape(rest)
		}
		value.WriteString(char)
		rest = rest[min(n, len(rest)):]
	}
	return value.String()
}

// unescape returns the value and length of the escape that starts text. As in
// gfortran, an unknown one stands for itself.
func unescape(text string) (string, int) {
	const letters, values = `abfnrtv0\'"`, "\a\b\f\n\r\t\v\x00\\'\""
	if len(text) < 2 {
		return text, 1
	}
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return values[i : i+1], 2
	}
	if r, _, tail, err := strconv.UnquoteChar(text, 0); err == nil && !isDigit(text[1]) {
		if r > 0xff {
			return string(r), len(text) - len(tail)
		}
		return string([]byte{byte(r)}), len(text) - len(tail)
	}
	return text[:1], 1
}
