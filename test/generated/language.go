package generated

// language spells what differs between C and Fortran. A case's directives, and the updates and waits that it
// needs, are worked out in the same way for both.
type language interface {
	program(flavor Flavor, cases []*Case) Program
	directive(prefix, text string) string
	// construct writes a directive and the code that it applies to.
	construct(w *writer, directive string, clauses []string, inside func())
	loop(w *writer, counter, count string, body func())
	defineIndex(w *writer, value string)
	checkPlace(w *writer, onDevice bool)
	// prepare writes what a statement needs outside its region, and returns a function that writes the statement.
	prepare(w *writer, s Statement) func()
	edit(w *writer, v *variable, value int)
	show(w *writer, v *variable)
	item(v *variable) string
	member(name, member string) string
	operator(o Operator) string
}

func (f Flavor) language() language { return either[language](f.Fortran, fortran{}, cFamily{}) }
