package translator

import (
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	identifier
	literal
	punctuator
	accPragma   // A whole "#pragma acc" line.
	otherPragma // Any other line that the preprocessor passed on.
)

// origin is the file that a line marker names.
type origin struct {
	name   string
	quoted string // As the marker spelled it.
	system bool
}

type token struct {
	text   string
	file   *origin
	offset int
	line   int32
	kind   tokenKind
}

func (t token) end() int { return t.offset + len(t.text) }

const byteOrderMark = "\xef\xbb\xbf"

// lexer splits preprocessed C or C++ into tokens, following line markers.
type lexer struct {
	text      string
	at        int
	line      int32
	file      *origin
	lineStart bool
}

// lexFile returns the tokens of a translation unit. The last one is endOfInput.
func lexFile(name, text string) []token {
	l := lexer{text: text, line: 1, file: &origin{name: name, quoted: cString(name)}, lineStart: true}
	if strings.HasPrefix(text, byteOrderMark) {
		l.at = len(byteOrderMark)
	}
	tokens := make([]token, 0, len(text)/5)
	for l.skipSpace(true); l.at < len(text); l.skipSpace(true) {
		if !l.lineStart || text[l.at] != '#' {
			tokens = append(tokens, l.next())
		} else if pragma, ok := l.hashLine(); ok {
			tokens = append(tokens, pragma)
		}
	}
	return append(tokens, token{offset: len(text), line: l.line, file: l.file})
}

// lexLine returns the tokens of the logical line that text starts with.
func lexLine(text string) []token {
	l := lexer{text: text}
	return l.restOfLine()
}

func (l *lexer) restOfLine() []token {
	var tokens []token
	for l.skipSpace(false); l.at < len(l.text) && l.text[l.at] != '\n'; l.skipSpace(false) {
		tokens = append(tokens, l.next())
	}
	return tokens
}

// hashLine consumes a line that starts with '#'. A line marker gives no token.
func (l *lexer) hashLine() (token, bool) {
	whole := token{kind: otherPragma, offset: l.at, line: l.line, file: l.file}
	words := l.restOfLine()[1:]
	whole.text = l.text[whole.offset:l.at]
	if len(words) > 1 && words[0].text == "pragma" && words[1].text == "acc" {
		whole.kind = accPragma
	}
	if len(words) > 0 && words[0].text == "line" {
		words = words[1:]
	}
	if len(words) == 0 {
		return whole, false
	}
	line, err := strconv.ParseInt(words[0].text, 10, 32)
	if err != nil {
		return whole, true
	}
	l.line = int32(line) - 1
	if len(words) > 1 {
		l.file = markedOrigin(words[1].text, words[2:])
	}
	return whole, false
}

func markedOrigin(quoted string, flags []token) *origin {
	file := &origin{name: strings.Trim(quoted, `"`), quoted: quoted}
	if name, err := strconv.Unquote(quoted); err == nil {
		file.name = name
	}
	for _, flag := range flags {
		file.system = file.system || flag.text == "3"
	}
	return file
}

// skipSpace passes white space, comments and line continuations.
func (l *lexer) skipSpace(acrossLines bool) {
	for l.at < len(l.text) {
		rest := l.text[l.at:]
		switch c := rest[0]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v':
			l.at++
		case c == '\n' && acrossLines:
			l.advance(1)
			l.lineStart = true
		case c == '\\' && strings.HasPrefix(strings.TrimLeft(rest[1:], " \t\r"), "\n"):
			l.advance(lengthThrough(rest, 0, "\n"))
		case c == '/' && strings.HasPrefix(rest, "/*"):
			l.advance(lengthThrough(rest, 2, "*/"))
		case c == '/' && strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			l.at += len(comment)
		default:
			return
		}
	}
}

func (l *lexer) advance(length int) {
	l.line += int32(strings.Count(l.text[l.at:l.at+length], "\n"))
	l.at += length
}

func (l *lexer) next() token {
	kind, length := scanToken(l.text[l.at:])
	t := token{kind: kind, text: l.text[l.at : l.at+length], offset: l.at, line: l.line, file: l.file}
	l.advance(length)
	l.lineStart = false
	return t
}

func scanToken(text string) (kind tokenKind, length int) {
	switch c := text[0]; {
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		return literal, numberLength(text)
	case c == '"' || c == '\'':
		return literal, quotedLength(text)
	case isWordByte(c):
		return scanWord(text)
	}
	for length = min(3, len(text)); length > 1 && !longPunctuators[text[:length]]; {
		length--
	}
	return punctuator, length
}

var (
	longPunctuators = setOf("<<= >>= ... ->* <=> :: -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= .*")
	stringPrefixes  = setOf("L u U u8")
	rawPrefixes     = setOf("R LR uR UR u8R")
)

// scanWord scans an identifier, or a literal with a prefix.
func scanWord(text string) (kind tokenKind, length int) {
	for length < len(text) && isWordByte(text[length]) {
		length++
	}
	word, rest := text[:length], text[length:]
	switch {
	case strings.HasPrefix(rest, `"`) && rawPrefixes[word]:
		const longestDelimiter = 16
		if open := strings.IndexByte(rest[:min(len(rest), longestDelimiter+2)], '('); open > 0 {
			return literal, length + lengthThrough(rest, open, ")"+rest[1:open]+`"`)
		}
	case rest != "" && (rest[0] == '"' || rest[0] == '\'') && stringPrefixes[word]:
		return literal, length + quotedLength(rest)
	}
	return identifier, length
}

func numberLength(text string) int {
	for n := 1; n < len(text); n++ {
		c := text[n]
		exponentSign := (c == '+' || c == '-') && strings.IndexByte("eEpP", text[n-1]) >= 0
		separator := c == '\'' && n+1 < len(text) && isWordByte(text[n+1])
		if !isWordByte(c) && c != '.' && !exponentSign && !separator {
			return n
		}
	}
	return len(text)
}

// quotedLength measures a string or character literal. One that is left open ends with its line.
func quotedLength(text string) int {
	for n := 1; n < len(text); n++ {
		switch text[n] {
		case '\\':
			n++
		case '\n':
			return n
		case text[0]:
			return n + 1
		}
	}
	return len(text)
}

// lengthThrough measures text up to and including the first terminator after from, or all of it.
func lengthThrough(text string, from int, terminator string) int {
	if n := strings.Index(text[from:], terminator); n >= 0 {
		return from + n + len(terminator)
	}
	return len(text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}
