package acc

import (
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// translateDirectives translates all that start no kernel.
func (f *function) translateDirectives() {
	for _, o := range slices.Collect(f.op.Walk()) {
		switch o.Name {
		case "acc.data":
			c := f.directiveCall(o, "data")
			c.finish("begin")
			b := fir.Before(o)
			b.Move(fir.Scope(o.Regions[0])...)
			c.end(b)
		case "acc.enter_data", "acc.exit_data", "acc.update", "acc.wait":
			f.directiveCall(o, strings.TrimSuffix(o.Name[len("acc."):], "_data")).finish("execute")
		case "acc.init", "acc.shutdown", "acc.set":
			f.translateControl(o)
		case "acc.declare_enter":
			f.declareLocals(o)
		}
	}
}

// translateControl translates init, shutdown and set, with one call for each device type.
func (f *function) translateControl(o *op) {
	types := deviceTypes(o.Attribute("device_types"))
	if types == nil {
		types = []string{word(o.Attribute("device_type"))}
	}
	for _, name := range types {
		c := f.directiveCall(o, o.Name[len("acc."):])
		if number := openacc.DeviceType(name); number != 0 {
			c.deviceType = c.b.Index(number)
		}
		c.async = operand(operands(o, "defaultAsync"))
		c.flagIf(c.async != nil, "has_default_async")
		c.finish("execute")
	}
}

// translateHostData makes the variables of use_device stand for their device copies.
func (f *function) translateHostData(o *op) {
	b := fir.Before(o)
	for _, i := range f.itemsOf(o) {
		if t := fir.TypeOf(i.entity); t.AssumedRank || t.Class {
			f.fail(i.at, "'use_device' cannot take '%s', which is polymorphic or has assumed rank", i.text)
			continue
		}
		view, flags := b.View(i.entity), 0
		if o.Has("ifPresent") {
			flags = enumerators["if_present"]
		}
		offset, base := sectionOffset(b, view, i), b.Spill(b.Convert(fir.Long, view.Base))
		translate := func(b *fir.Builder) {
			address := f.Call(b, "__ferry_acc_use_device", fir.Bytes, f.site(b, o), f.describe(b, i.at, i.text), b.Offset(view.Base, offset), b.Constant(fir.Int, flags))
			b.Store(b.Convert(fir.Long, b.Offset(address.Result(), b.Arith("subi", b.Index(0), offset))), base)
		}
		if condition := operand(operands(o, "if")); condition != nil {
			b.If(condition, translate)
		} else {
			translate(b)
		}
		f.replaceWithin(o, i.entity, view.Relocate(b, b.Convert(fir.Bytes, b.Load(base)), fir.Same))
	}
	b.Move(fir.Scope(o.Regions[0])...)
	o.Remove()
}

// replaceWithin substitutes for an entity. A component is found again wherever the code names it.
func (f *function) replaceWithin(o *op, entity *value, substitutes mlir.Substitution) {
	if entity.Op.Is("hlfir.designate") {
		wanted := spelling(entity, nil)
		for _, part := range o.Find("hlfir.designate") {
			if spelling(part.Result(), nil) == wanted {
				substitutes[part.Result()] = substitutes[entity]
			}
		}
	}
	substitutes.Apply(o)
}

// sectionOffset returns the bytes from an array's base to the first element of an item.
func sectionOffset(b *fir.Builder, view *fir.View, i *item) *value {
	offset := b.Index(0)
	for n, bounds := range i.bounds {
		offset = b.Arith("addi", offset, b.Arith("muli", b.Convert(fir.Index, bounds.Operands[0]), view.Strides[n]))
	}
	return offset
}
