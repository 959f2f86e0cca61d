package replay

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/recording"
)

// The relative differences that count as rounding: about a third of each type's digits, as a long sum in another order loses.
const (
	floatTolerance  = 1e-4
	doubleTolerance = 1e-10
)

// roundings is how many last digits of a large number a sum may lose. What cancels to near zero keeps that error.
const roundings = 64

var untyped = map[string]debuginfo.Scalar{
	"float": {Encoding: debuginfo.Float, Size: 4}, "double": {Encoding: debuginfo.Float, Size: 8},
	"int": {Encoding: debuginfo.Signed, Size: 4}, "long": {Encoding: debuginfo.Signed, Size: 8},
}

// comparison is how a launch's results differ from the recorded one.
type comparison struct {
	options recording.Options

	first             *difference // past the tolerance
	values, variables int         // that differ, in the last run
	largest           difference  // within the tolerance
	cancelled         difference  // the largest of those that are rounding only beside their array's larger values
}

type difference struct {
	layout             *debuginfo.Layout
	scalar             debuginfo.Scalar
	isTyped            bool
	recorded, replayed uint64
	absolute, relative float64
}

func newComparison(options recording.Options) *comparison { return &comparison{options: options} }

func (c *comparison) begin() { c.values, c.variables = 0, 0 }

// stride is how many equal bytes are passed at once.
const stride = 256

// add compares one block. Origin is where in it the layout's offsets count from.
func (c *comparison) add(layout *debuginfo.Layout, origin int64, recorded, replayed []byte) {
	// Only values that were rounded give the scale, since garbage or a sentinel could be of any size.
	var scale float64
	if c.options.Tolerance == nil && !layout.HasMembers() {
		c.eachDifference(layout, origin, recorded, replayed, func(d *difference) {
			if c.isRounding(d) {
				scale = max(scale, math.Abs(d.float(d.recorded)))
			}
		})
	}
	before := c.values
	c.eachDifference(layout, origin, recorded, replayed, func(d *difference) { c.judge(d, scale) })
	if c.values > before {
		c.variables++
	}
}

func (c *comparison) eachDifference(layout *debuginfo.Layout, origin int64, recorded, replayed []byte, use func(*difference)) {
	var d difference
	for at, size := int64(0), int64(len(recorded)); at < size; {
		if end := min(at+stride, size); at%stride == 0 && bytes.Equal(recorded[at:end], replayed[at:end]) {
			at = end
			continue
		} else if recorded[at] == replayed[at] {
			at++
			continue
		}
		d = difference{layout: layout, scalar: layout.ScalarAt(at - origin), isTyped: true}
		if as, given := untyped[c.options.Untyped]; d.scalar.Encoding == "" && given {
			d.scalar, d.isTyped = debuginfo.Scalar{Encoding: as.Encoding, Offset: at - at%as.Size - origin, Size: as.Size}, false
		}
		begin := d.scalar.Offset + origin
		if d.scalar.Size > 8 || begin < 0 || begin+d.scalar.Size > size { // a long double, or a part of an element
			d.scalar, begin = debuginfo.Scalar{Offset: at - origin, Size: 1}, at
		}
		at = begin + d.scalar.Size
		d.recorded, d.replayed = bitsOf(recorded[begin:at]), bitsOf(replayed[begin:at])
		if d.isFloat() {
			x, y := d.float(d.recorded), d.float(d.replayed)
			if x == y || math.IsNaN(x) && math.IsNaN(y) {
				continue
			}
			d.absolute = math.Abs(x - y)
			d.relative = d.absolute / max(math.Abs(x), math.Abs(y)) // an infinity or a NaN makes it NaN, which no tolerance allows
		}
		if d.scalar.Encoding != debuginfo.Padding {
			use(&d)
		}
	}
}

func bitsOf(value []byte) uint64 {
	var word [8]byte
	copy(word[:], value)
	return binary.LittleEndian.Uint64(word[:])
}

func (d *difference) isFloat() bool {
	return d.scalar.Encoding == debuginfo.Float && (d.scalar.Size == 4 || d.scalar.Size == 8)
}

func (d *difference) float(bits uint64) float64 {
	if d.scalar.Size == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (c *comparison) isRounding(d *difference) bool {
	tolerance := doubleTolerance
	if c.options.Tolerance != nil {
		tolerance = *c.options.Tolerance
	} else if d.scalar.Size == 4 {
		tolerance = floatTolerance
	}
	return d.isFloat() && d.relative <= tolerance
}

func (c *comparison) judge(d *difference, scale float64) {
	lastDigit := 0x1p-52
	if d.scalar.Size == 4 {
		lastDigit = 0x1p-23
	}
	switch {
	case c.isRounding(d):
		if d.relative > c.largest.relative {
			c.largest = *d
		}
	case d.isFloat() && d.absolute <= max(c.options.Absolute, roundings*lastDigit*scale):
		if d.absolute > c.cancelled.absolute {
			c.cancelled = *d
		}
	default:
		if c.values++; c.first == nil {
			c.first = new(*d)
		}
	}
}

func (d *difference) place() string {
	fallback := fmt.Sprintf("byte %d of %s", d.scalar.Offset, d.layout.Name())
	if !d.isTyped && d.scalar.Encoding != "" {
		fallback = fmt.Sprintf("%s[%d]", d.layout.Name(), d.scalar.Offset/d.scalar.Size)
	}
	if d.scalar.Encoding == "" || !d.isTyped {
		return fallback
	}
	return cmp.Or(d.layout.PathAt(d.scalar.Offset), fallback)
}

func (d *difference) show(bits uint64) string {
	switch unused := 64 - 8*d.scalar.Size; {
	case d.isFloat():
		return strconv.FormatFloat(d.float(bits), 'g', -1, int(8*d.scalar.Size))
	case d.scalar.Encoding == debuginfo.Signed:
		return strconv.FormatInt(int64(bits)<<unused>>unused, 10)
	case d.scalar.Encoding == debuginfo.Unsigned:
		return strconv.FormatUint(bits, 10)
	}
	return fmt.Sprintf("%#02x", bits)
}

func (c *comparison) lines(blocks int, size int64) []string {
	d := c.first
	if d == nil && c.largest.layout == nil && c.cancelled.layout == nil {
		return []string{fmt.Sprintf("the same (%s in %s)", diagnose.Bytes(size), recording.Count(blocks, "block"))}
	}
	if d == nil {
		lines := []string{"the same within the tolerance"}
		if c.largest.layout != nil {
			lines[0] += fmt.Sprintf("; the largest relative difference is %.2g, in %s", c.largest.relative, c.largest.place())
		}
		if c.cancelled.layout != nil {
			lines = append(lines, fmt.Sprintf("smaller values differ by up to %.2g, in %s", c.cancelled.absolute, c.cancelled.place()))
		}
		return lines
	}
	first := fmt.Sprintf("DIFFERENT: %s is %s, and was recorded as %s", d.place(), d.show(d.replayed), d.show(d.recorded))
	if d.relative > 0 {
		first += fmt.Sprintf(" (relative difference %.2g)", d.relative)
	}
	lines := []string{first, fmt.Sprintf("in all, %s in %s", recording.Count(c.values, "value"), recording.Count(c.variables, "variable"))}
	if d.scalar.Encoding == "" {
		lines = append(lines, "its type is not known, so no tolerance applies; build with -g, or give the type with --untyped")
	}
	return lines
}
