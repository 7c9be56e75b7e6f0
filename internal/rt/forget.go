package rt

// forgetEverywhere prepares for the host to free some variables. It waits for the queued copies
// to them, and for those whose action is Delete drops what enter data has left on any device.
func (t *Thread) forgetEverywhere(site *Site, values []Value) error {
	if err := t.resolve(site, values); err != nil {
		return err
	}
	deletes := false
	for i := range t.items {
		deletes = deletes || t.items[i].action == Delete
		if err := t.awaitLanding(t.items[i].Range); err != nil {
			return err
		}
	}
	for u := range t.runtime.units() {
		if !deletes || u.SharesMemory {
			continue
		}
		if err := t.run(u, u.sync, site, t.items, (*step).forgetParts); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) forgetParts() error {
	var parts []item
	for i := range s.items {
		it := &s.items[i]
		for _, m := range s.unit.table.byHost.Overlapping(it.Range) {
			if it.action == Delete && it.Contains(m.Range) {
				m.dynamic = 0
				parts = append(parts, item{operand: it.operand, mapping: m})
			}
		}
	}
	s.items = parts
	return s.release()
}
