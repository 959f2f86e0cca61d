package loader

import (
	"debug/elf"

	"ferry/internal/core/addr"
)

// Bindings returns the address that each name has for the object's code, and leaves out a name that it
// shares with no other object. The object defines the names of own, and needs those of foreign.
func (o Object) Bindings(own, foreign []string) map[string]addr.Host {
	found := map[string]addr.Host{}
	self, err := o.Reopen()
	if err != nil {
		return found
	}
	defer self.Close()
	global, _ := Open("") // the global scope is always there
	defer global.Close()
	for _, name := range foreign {
		if address := global.Symbol(name); address != 0 {
			found[name] = address
		} else if address = self.Symbol(name); address != 0 {
			found[name] = address
		}
	}
	for _, name := range own {
		address := self.Symbol(name)
		if holder, is := Holder(address); is && holder.Bias == o.Bias {
			found[name] = address
		}
	}
	// What the loader has filled in already is exact, whatever scope the object was opened in.
	for name, relocation := range o.imports() {
		if elf.R_X86_64(elf.R_TYPE64(relocation.Info)) == elf.R_X86_64_GLOB_DAT && found[name] != 0 {
			found[name] = *addr.At[addr.Host](o.Bias + addr.Host(relocation.Off))
		}
	}
	return found
}
