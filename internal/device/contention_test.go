package device

import "testing"

func usesUntilSole(c *Contention, thread int) (uses int) {
	for uses = 1; !c.IsSoleUser(thread); uses++ {
	}
	return uses
}

func TestAThreadIsTheSoleUserAfterSixteenUsesInARow(t *testing.T) {
	var c Contention
	for _, thread := range []int{0, 1, 0} {
		if uses := usesUntilSole(&c, thread); uses != 16 {
			t.Errorf("thread %d took %d uses", thread, uses)
		}
	}
}

func TestOnlyTheFirstUserIsTrusted(t *testing.T) {
	var c Contention
	c.TrustFirstUser()
	if first, second := usesUntilSole(&c, 3), usesUntilSole(&c, 0); first != 1 || second != 16 {
		t.Errorf("the first took %d uses, and the second %d", first, second)
	}
}
