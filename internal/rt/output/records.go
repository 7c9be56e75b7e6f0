// Package output turns the records that kernels send back into statements, and
// carries those out: prints through libgfortran, stops as errors.
package output

// #cgo CFLAGS: -I${SRCDIR}/../../abi
// #include "device.h"
import "C"

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	_ "gangway/internal/abi" // so that a change to the headers rebuilds this package
)

// Tag is the kind of a record.
type Tag uint32

// The tags of device.h.
const (
	Begin     Tag = C.GW_BEGIN
	Unit      Tag = C.GW_UNIT
	Format    Tag = C.GW_FORMAT
	NoAdvance Tag = C.GW_NO_ADVANCE
	Integer   Tag = C.GW_INTEGER
	Real      Tag = C.GW_REAL
	Complex   Tag = C.GW_COMPLEX
	Logical   Tag = C.GW_LOGICAL
	Character Tag = C.GW_CHARACTER
	EndOutput Tag = C.GW_END_OUTPUT
	PlainStop Tag = C.GW_STOP
	ErrorStop Tag = C.GW_ERROR_STOP
	Fault     Tag = C.GW_FAULT
)

const (
	headerSize     = C.sizeof_gw_record
	standardOutput = 6
)

// Statement is a print or a write that a kernel executed.
type Statement struct {
	Where     string // "file:line"
	Unit      int32
	Format    []byte // nil if list-directed
	NoAdvance bool
	Items     []Item
}

// Item is a value in a Statement.
type Item struct {
	Type  Tag
	Bytes []byte
}

// Stop is the end of the program that a kernel asked for.
type Stop struct {
	Message string // for standard error
	Status  int
}

func (s *Stop) Error() string { return s.Message }

// Parse returns the complete statements in a channel's records, in the order in
// which they ended, and the first stop or fault. A kernel that was cut short
// leaves holes and unfinished statements, which are skipped.
func Parse(records []byte) (statements []Statement, stop *Stop) {
	open := map[uint32]*Statement{}
	for len(records) >= headerSize {
		tag, ticket := Tag(binary.NativeEndian.Uint32(records)), binary.NativeEndian.Uint32(records[4:])
		size, rest := binary.NativeEndian.Uint64(records[8:]), records[headerSize:]
		padded := (size + 7) &^ 7
		if tag > Fault || max(size, padded) > uint64(len(rest)) || tag == 0 && ticket == 0 {
			records = records[8:]
			continue
		}
		payload := rest[:size]
		records = rest[padded:]
		if tag == Begin {
			open[ticket] = &Statement{Where: string(payload), Unit: standardOutput}
		}
		s := open[ticket]
		if s == nil {
			continue
		}
		switch tag {
		case Unit:
			s.Unit = int32(Item{Integer, payload}.integer())
		case Format:
			s.Format = payload
		case NoAdvance:
			s.NoAdvance = true
		case Integer, Real, Complex, Logical, Character:
			s.Items = append(s.Items, Item{tag, payload})
		case EndOutput:
			statements = append(statements, *s)
			delete(open, ticket)
		case PlainStop, ErrorStop, Fault:
			if stop == nil {
				stop = s.stop(tag)
			}
		}
	}
	return statements, stop
}

// stop words a stop as gfortran does, and adds its place.
func (s *Statement) stop(tag Tag) *Stop {
	var text strings.Builder
	for _, item := range s.Items {
		text.WriteString(item.String())
	}
	var stop Stop
	switch {
	case tag == Fault:
		return &Stop{fmt.Sprintf("%s: error: %s", s.Where, &text), 1}
	case tag == ErrorStop:
		stop = Stop{fmt.Sprintf("ERROR STOP %s\n%s: error: error stop in device code", &text, s.Where), 1}
	case len(s.Items) == 0:
		stop.Message = s.Where + ": note: stop in device code"
	default:
		stop.Message = fmt.Sprintf("STOP %s\n%s: note: stop in device code", &text, s.Where)
	}
	if len(s.Items) > 0 && s.Items[0].Type == Integer {
		stop.Status = int(s.Items[0].integer())
	}
	return &stop
}

// integer reads the item as one. The supported processors are little-endian.
func (i Item) integer() int64 {
	var word [8]byte
	spare := 64 - 8*copy(word[:], i.Bytes)
	return int64(binary.LittleEndian.Uint64(word[:])) << spare >> spare
}

// String words the item for a message.
func (i Item) String() string {
	switch {
	case i.Type == Character:
		return string(i.Bytes)
	case i.Type == Logical:
		return strconv.FormatBool(i.integer() != 0)
	case i.Type == Complex:
		half := len(i.Bytes) / 2
		return fmt.Sprintf("(%s,%s)", Item{Real, i.Bytes[:half]}, Item{Real, i.Bytes[half:]})
	case i.Type == Real && len(i.Bytes) == 4:
		return fmt.Sprint(math.Float32frombits(uint32(i.integer())))
	case i.Type == Real:
		return fmt.Sprint(math.Float64frombits(uint64(i.integer())))
	default:
		return strconv.FormatInt(i.integer(), 10)
	}
}
