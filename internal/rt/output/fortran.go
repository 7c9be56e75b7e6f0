package output

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"gangway/internal/rt/native"
)

// parameters has the layout of the block that gfortran 8 and later pass to
// libgfortran for a data transfer statement.
type parameters struct {
	flags, unit   int32
	file          *byte
	line          int32
	messageLength int
	message       *byte
	status        *int32
	_             [4]uintptr // rec, size, iolength and the internal unit
	format        *byte
	formatLength  int
	advanceLength int
	advance       *byte
	_             [128]uintptr // other specifiers, and the library's own state
}

// Bits of parameters.flags.
const (
	hasStatus    = 1 << 5
	hasMessage   = 1 << 6
	listDirected = 1 << 7
	hasFormat    = 1 << 12
	hasAdvance   = 1 << 13
)

type library struct {
	start, finish native.Func
	transfer      map[Tag]native.Func
}

// libgfortran is the program's own copy, whose units hold the host's output.
var libgfortran = sync.OnceValue(func() library {
	find := func(name string) native.Func { return native.Process.Find("_gfortran_" + name) }
	return library{find("st_write"), find("st_write_done"), map[Tag]native.Func{
		Integer:   find("transfer_integer_write"),
		Real:      find("transfer_real_write"),
		Complex:   find("transfer_complex_write"),
		Logical:   find("transfer_logical_write"),
		Character: find("transfer_character_write"),
	}}
})

// Write executes the statement through libgfortran, so that its formatting and its
// order among the host's own output are gfortran's. Like any Fortran statement, it
// must not run inside another on the same unit.
func (s *Statement) Write() error {
	lib := libgfortran()
	if lib.start == 0 {
		return fmt.Errorf("%s: error: device code prints, but the program does not use the shared libgfortran; link it without -static-libgfortran", s.Where)
	}
	// The unit stays locked from the first call to the last.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var pinner runtime.Pinner
	defer pinner.Unpin()

	colon := strings.LastIndexByte(s.Where, ':')
	line, _ := strconv.Atoi(s.Where[colon+1:])
	message := make([]byte, 256)
	p := &parameters{
		flags: hasStatus | hasMessage | listDirected, unit: s.Unit,
		file: native.CString(s.Where[:max(colon, 0)]), line: int32(line),
		message: &message[0], messageLength: len(message), status: new(int32),
	}
	pinner.Pin(p)
	if s.Format != nil {
		p.flags ^= listDirected | hasFormat
		p.format, p.formatLength = native.CString(string(s.Format)), len(s.Format)
	}
	if s.NoAdvance {
		p.flags |= hasAdvance
		p.advance, p.advanceLength = native.CString("no"), len("no")
	}
	lib.start.Call(uintptr(unsafe.Pointer(p)))
	for _, item := range s.Items {
		kind := len(item.Bytes)
		if item.Type == Complex {
			kind /= 2
		}
		lib.transfer[item.Type].Call(uintptr(unsafe.Pointer(p)), uintptr(unsafe.Pointer(unsafe.SliceData(item.Bytes))), uintptr(kind))
	}
	lib.finish.Call(uintptr(unsafe.Pointer(p)))
	if *p.status != 0 {
		return fmt.Errorf("%s: error: output from device code failed: %s", s.Where, strings.TrimRight(string(message), " \x00"))
	}
	return nil
}
