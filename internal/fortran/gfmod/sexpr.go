package gfmod

import (
	"errors"
	"strconv"
	"strings"
)

// A node is an atom, a string or a list. Its accessors give zero values for
// what is missing, so that a damaged file cannot cause a panic.
type node struct {
	text  string
	items []node
	form  form
}

type form uint8

const (
	atom form = iota
	quoted
	list
)

func (n node) at(i int) node {
	if i < 0 || i >= len(n.items) {
		return node{}
	}
	return n.items[i]
}

func (n node) from(i int) []node { return n.items[min(i, len(n.items)):] }

func (n node) int() int {
	i, _ := strconv.Atoi(n.text)
	return i
}

const maxDepth = 10000

var errSyntax = errors.New("its parentheses or quotes do not match")

// parse returns the list of all the s-expressions in text.
func parse(text string) (node, error) {
	var items []node // of all open lists, outermost first
	var starts []int // of each open list, in items
	for i := 0; i < len(text); {
		switch text[i] {
		case ' ', '\n', '\r':
			i++
		case '(':
			if starts = append(starts, len(items)); len(starts) > maxDepth {
				return node{}, errSyntax
			}
			i++
		case ')':
			if len(starts) == 0 {
				return node{}, errSyntax
			}
			start := starts[len(starts)-1]
			closed := node{form: list, items: append([]node(nil), items[start:]...)}
			items, starts = append(items[:start], closed), starts[:len(starts)-1]
			i++
		case '\'':
			n := quotedLen(text[i:])
			if n < 0 {
				return node{}, errSyntax
			}
			items = append(items, node{form: quoted, text: strings.ReplaceAll(text[i+1:i+n-1], "''", "'")})
			i += n
		default:
			n := strings.IndexAny(text[i:], " \n\r()'")
			if n < 0 {
				n = len(text) - i
			}
			items = append(items, node{text: text[i : i+n]})
			i += n
		}
	}
	if len(starts) != 0 {
		return node{}, errSyntax
	}
	return node{form: list, items: items}, nil
}

// quotedLen returns the length of the string that starts text, quotes included, or -1.
func quotedLen(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '\'' {
			if i++; i == len(text) || text[i] != '\'' {
				return i
			}
		}
	}
	return -1
}
