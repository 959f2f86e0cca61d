package mapping

import (
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// Unify turns Rules.Unified on in a table that may be in use. What is mapped stays so, as if mapped
// close. So does all that is mapped through linkPointers, whose device copies do not lead to the host.
func (t *Table) Unify(linkPointers []addr.Host) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.Rules.Unified, t.linkPointers = true, linkPointers
}

// staysOnHost reports whether an item that is not present is used where it is.
func (t *Table) staysOnHost(item *request.Item) bool {
	return t.Rules.Unified && !item.Type.Has(request.Close) && !slices.Contains(t.linkPointers, item.Base)
}
