package directive

import (
	"slices"
	"strings"
)

// DeviceName returns a word of a device_type clause without its optional prefix.
func DeviceName(word string) string { return strings.TrimPrefix(word, "acc_device_") }

// Effective returns the clauses of d that hold on an NVIDIA device, which the other device
// types stand in for. Those after device_type(nvidia), or without one after device_type(*),
// replace the general ones that they repeat or contradict.
func (d *Directive) Effective() []*Clause {
	isNvidia := func(word string) bool { return DeviceName(word) == "nvidia" }
	named := slices.ContainsFunc(d.All(DeviceType), func(c *Clause) bool { return slices.ContainsFunc(c.Words, isNvidia) })
	specific := func(c *Clause) bool {
		return slices.ContainsFunc(c.DeviceTypes, isNvidia) || !named && slices.Contains(c.DeviceTypes, "*")
	}
	return slices.DeleteFunc(slices.Clone(d.Clauses), func(c *Clause) bool {
		if c.DeviceTypes != nil {
			return !specific(c)
		}
		return slices.ContainsFunc(d.Clauses, func(other *Clause) bool {
			return specific(other) && (other.Kind == c.Kind || rules[d.Kind].excludes(other.Kind, c.Kind))
		})
	})
}
