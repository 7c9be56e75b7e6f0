package output

import (
	"encoding/binary"
	"reflect"
	"slices"
	"testing"
)

func record(tag Tag, ticket uint32, payload string) []byte {
	b := binary.NativeEndian.AppendUint32(nil, uint32(tag))
	b = binary.NativeEndian.AppendUint32(b, ticket)
	b = binary.NativeEndian.AppendUint64(b, uint64(len(payload)))
	return append(append(b, payload...), make([]byte, -len(payload)&7)...)
}

func TestInterleavedStatementsAndHoles(t *testing.T) {
	got, stop := Parse(slices.Concat(
		record(Begin, 0, "a.f90:1"), record(Begin, 1, "a.f90:2"), record(Begin, 2, "a.f90:3"),
		record(Format, 1, "(a)"), record(Unit, 1, "\x00\x00\x00\x00"), make([]byte, 24),
		record(Logical, 0, "\x01"), record(0, 2, "unfinished"), record(Character, 1, "text"),
		record(EndOutput, 1, ""), record(EndOutput, 0, ""), record(Character, 2, "cut short")[:20]))
	want := []Statement{
		{Where: "a.f90:2", Format: []byte("(a)"), Items: []Item{{Character, []byte("text")}}},
		{Where: "a.f90:1", Unit: 6, Items: []Item{{Logical, []byte{1}}}},
	}
	if !reflect.DeepEqual(got, want) || stop != nil {
		t.Errorf("got %v and %v, want %v", got, stop, want)
	}
}

func TestStops(t *testing.T) {
	for _, test := range []struct {
		tag   Tag
		items []byte
		want  Stop
	}{
		{PlainStop, nil, Stop{"f:9: note: stop in device code", 0}},
		{PlainStop, record(Integer, 1, "\x03\x00\x00\x00"), Stop{"STOP 3\nf:9: note: stop in device code", 3}},
		{ErrorStop, record(Character, 1, "bad"), Stop{"ERROR STOP bad\nf:9: error: error stop in device code", 1}},
		{Fault, append(record(Character, 1, "index "), record(Integer, 1, "\xfe\xff")...), Stop{"f:9: error: index -2", 1}},
	} {
		_, got := Parse(slices.Concat(record(Begin, 1, "f:9"), test.items, record(test.tag, 1, "")))
		if got == nil || *got != test.want {
			t.Errorf("got %#v, want %#v", got, test.want)
		}
	}
}
