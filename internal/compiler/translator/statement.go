package translator

import "strings"

type statementKind uint8

const (
	expressionStatement statementKind = iota
	declarationStatement
	blockStatement
	forStatement
	loopStatement   // "while" or "do".
	branchStatement // "if".
	switchStatement
	jumpStatement
	prefixedStatement // A label, an attribute or another pragma, then a statement. Also "try".
	directiveStatement
)

type statement struct {
	span
	kind       statementKind
	header     span // Between the parentheses.
	children   []*statement
	directive  *directive
	routine    *routine     // For the body of a lambda with a routine directive.
	lambdas    []*statement // The bodies of those in its expressions.
	embedded   []*statement // Its statement expressions.
	evaluated  []span       // A declaration's initialisers.
	variables  []declarator
	init       *statement // The rest belongs to "for".
	outerFor   *statement
	test, step span
	ranged     bool
}

// body returns the statement that a directive or a loop applies to.
func (s *statement) body() *statement { return s.children[0] }

// declarators returns what s declares, in its header if it is a loop.
func (s *statement) declarators() []declarator {
	if s.init != nil {
		return s.init.variables
	}
	return s.variables
}

// walk visits s and, while visit returns true, the statements in it, but not those of lambdas.
func (s *statement) walk(visit func(*statement) bool) {
	if visit(s) {
		for _, inner := range s.embedded {
			inner.walk(visit)
		}
		for _, child := range s.children {
			child.walk(visit)
		}
	}
}

// unwrapped passes braces around a single statement, and pragmas that only give hints.
func (u *unit) unwrapped(s *statement) *statement {
	for len(s.children) == 1 && (s.kind == blockStatement || u.isHint(s)) {
		s = s.body()
	}
	return s
}

func (u *unit) isHint(s *statement) bool {
	if s.kind != prefixedStatement || u.kind(s.first) != otherPragma {
		return false
	}
	words := strings.Fields(u.at(s.first))
	return len(words) > 1 && words[1] != "omp"
}

func (u *unit) isLabel(s *statement) bool {
	return s.kind == prefixedStatement && u.kind(s.first) == identifier && !u.isKeyword(s.first)
}

// parseStatement parses the first statement of text. It consumes at least one token if there is any.
func (u *unit) parseStatement(text span, in *scope, depth int) *statement {
	i := text.first
	s := &statement{span: span{i, i}}
	if text.empty() {
		return s
	}
	if depth > maxNesting {
		u.failAt(i, "statements nest more than %d deep", maxNesting)
		s.end = text.end
		return s
	}
	child := func(first int, in *scope) {
		c := u.parseStatement(span{min(first, text.end), text.end}, in, depth+1)
		s.children, s.end = append(s.children, c), c.end
	}
	open := i + 1
	if u.at(open) == "constexpr" {
		open++
	}
	switch word, hasHeader := u.at(i), u.at(open) == "(" && open < text.end; {
	case u.kind(i) == accPragma:
		s.kind, s.directive, s.end = directiveStatement, u.claimDirective(i, in), i+1
		if s.directive == nil {
			s.kind = expressionStatement
		} else if s.directive.hasBody() {
			child(i+1, u.privatize(s.directive, in))
		} else if s.directive.subject != "" {
			u.addNamedRoutine(s.directive)
		}
	case word == "{":
		s.kind, s.end = blockStatement, u.after(i)
		in = in.child(blockScope)
		for rest := u.inside(i); !rest.empty(); rest.first = s.children[len(s.children)-1].end {
			s.children = append(s.children, u.parseStatement(rest, in, depth+1))
			if n := len(s.children); n > 1 {
				u.addLocalRoutine(s.children[n-2].directive, s.children[n-1])
			}
		}
	case word == "for" && hasHeader:
		in = in.child(blockScope)
		s.outerFor, u.openFor = u.openFor, s
		u.parseForHeader(s, open, in)
		child(u.after(open), in)
		u.openFor = s.outerFor
	case hasHeader && (word == "if" || word == "while" || word == "switch" || word == "catch" && u.isKeyword(i)):
		s.kind, s.header = headedKinds[word], u.inside(open)
		in = in.child(blockScope)
		for _, part := range u.split(s.header, ";") {
			u.parseSimple(s, part, in)
		}
		child(u.after(open), in)
		if word == "if" && u.at(s.end) == "else" {
			u.parseElse(s, text, in, depth)
		}
	case word == "do":
		s.kind = loopStatement
		child(i+1, in)
		s.header = span{s.end, u.find(span{s.end, text.end}, ";")}
		u.parseExpression(s, s.header, in)
		s.end = min(s.header.end+1, text.end)
	case u.prefixLength(text) > 0:
		s.kind = prefixedStatement
		child(i+u.prefixLength(text), in)
	default:
		s.end = min(u.find(text, ";")+1, text.end)
		if word == "return" || word == "goto" || word == "break" || word == "continue" {
			s.kind = jumpStatement
		}
		if u.parseSimple(s, s.span, in) {
			s.kind = declarationStatement
		}
	}
	return s
}

var headedKinds = map[string]statementKind{"if": branchStatement, "catch": branchStatement, "while": loopStatement, "switch": switchStatement}

// parseElse parses an else branch. A chain of "else if" counts as one level of nesting.
func (u *unit) parseElse(s *statement, text span, in *scope, depth int) {
	const longestChain = 16 * maxNesting
	if u.chained++; u.at(s.end+1) != "if" || u.chained > longestChain {
		depth++
	}
	other := u.parseStatement(span{min(s.end+1, text.end), text.end}, in, depth)
	s.children, s.end = append(s.children, other), other.end
	u.chained--
}

// prefixLength measures a label, an attribute or a foreign pragma at the start of a statement.
func (u *unit) prefixLength(text span) int {
	switch i := text.first; {
	case u.kind(i) == otherPragma || u.at(i) == "try" && u.at(i+1) == "{":
		return 1
	case u.at(i) == "case" || u.kind(i) == identifier && u.at(i+1) == ":":
		return u.findColon(text) + 1 - i
	case u.at(i) == "[" && u.at(i+1) == "[":
		return u.after(i) - i
	}
	return 0
}

func (u *unit) parseForHeader(s *statement, open int, in *scope) {
	s.kind, s.header = forStatement, u.inside(open)
	parts := u.split(s.header, ";")
	s.init = &statement{span: parts[0]}
	if u.parseSimple(s.init, parts[0], in) {
		s.init.kind = declarationStatement
	}
	s.lambdas, s.embedded = s.init.lambdas, s.init.embedded
	if s.ranged = len(parts) < 3; !s.ranged {
		s.test, s.step = parts[1], parts[2]
	}
	u.parseExpression(s, span{parts[0].end, s.header.end}, in)
}

// parseSimple parses a declaration or an expression, and reports whether it was a declaration.
func (u *unit) parseSimple(s *statement, text span, in *scope) bool {
	if u.at(text.first) == "using" && u.isKeyword(text.first) {
		if equals := u.find(text, "="); equals < text.end {
			base, past := u.parseSpecifiers(equals+1, text.end, in)
			for ; u.at(past) == "*"; past++ {
				base.nested, base.shape, base.constant = base.shape != scalar, pointer, false
				base.levels++
			}
			if u.at(past) != ";" {
				base.symbol = symbol{nested: true, reference: u.at(past) == "&"}
			}
			base.name, base.isType = u.at(text.first+1), true
			in.owner().declare(&base.symbol)
		}
		return true
	}
	initializers, isDeclaration := u.parseDeclaration(s, text, in)
	if s.evaluated = initializers; !isDeclaration {
		initializers = []span{text}
	}
	for _, initializer := range initializers {
		if in.owner().kind == blockScope || u.holdsDirective(initializer) {
			u.parseExpression(s, initializer, in)
		}
	}
	for _, v := range s.variables {
		if v.deduced && in.owner().kind == blockScope {
			u.deduce(v)
		}
	}
	return isDeclaration
}

// parseExpression resolves the names in an expression, and parses the statements in it.
func (u *unit) parseExpression(s *statement, text span, in *scope) {
	for i := text.first; i < text.end; i++ {
		switch word, before := u.at(i), u.at(i-1); {
		case u.kind(i) == identifier:
			if before == "." || before == "->" && u.at(i-2) != "this" || classKeys[before] || u.at(i+1) == "::" {
				continue
			}
			if named := in.lookup(word); named.isVariable() && (before != "->" || named.member) && (before != "::" || named.static) {
				u.resolved[i], u.innermostFor[i] = named, u.openFor
				named.uses = append(named.uses, i)
			} else if named.isVariable() || u.isInClass(i, in) {
				u.nonVariables[i] = nil
			} else if !u.isKeyword(i) && !scalarTypes[word] && !qualifiers[word] {
				u.nonVariables[i] = named
			}
		case word == "{" && before == "(":
			s.embedded = append(s.embedded, u.parseStatement(span{i, u.after(i)}, in, 0))
			i = u.after(i) - 1
		case word == "[" && u.options.CPlusPlus && !u.endsOperand(i-1):
			if body := u.lambdaBody(i, text.end); body < text.end {
				u.parseExpression(s, u.inside(i), in)
				parameters := in.child(blockScope)
				if open := u.afterAngles(u.after(i)); u.at(open) == "(" {
					u.declareParameters(open, parameters)
				}
				s.lambdas = append(s.lambdas, u.parseStatement(span{body, u.after(body)}, parameters, 0))
				i = u.after(body) - 1
			}
		}
	}
}

// lambdaBody returns the brace that opens the body of a lambda whose captures are at i, or end.
func (u *unit) lambdaBody(i, end int) int {
	for i = u.afterAngles(u.after(i)); i < end && u.at(i) != "{"; i = max(u.after(i), u.afterAngles(i)) {
		if word := u.at(i); word == ";" || word == "," || word == ")" || word == "=" || word == "]" {
			return end
		}
	}
	return min(i, end)
}

// endsOperand reports whether an operator after token i would be binary or postfix.
func (u *unit) endsOperand(i int) bool {
	switch u.kind(i) {
	case literal:
		return true
	case identifier:
		return !u.isKeyword(i) || u.at(i) == "this" || u.at(i) == "delete" || u.at(i) == "operator"
	}
	return u.at(i) == "]" || u.at(i) == ")" && !u.closesHeaderOrCast(i)
}

func (u *unit) closesHeaderOrCast(i int) bool {
	before := u.at(int(u.partner[i]) - 1)
	return before == "if" || before == "for" || before == "while" || before != "sizeof" && (u.at(i-1) == "*" || scalarTypes[u.at(i-1)])
}
