package testdevice

import (
	"debug/elf"
	"encoding/binary"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/device/image"
)

// Image returns an ELF file that has nothing but a symbol for each of the entries.
func Image(entries []request.Entry) []byte {
	const symbolsAt, stringsSection = 64 + 3*64, 2
	names, symbols := []byte{0}, []elf.Sym64{{}}
	for _, entry := range entries {
		symbols = append(symbols, elf.Sym64{Name: uint32(len(names)), Shndx: uint16(elf.SHN_ABS), Size: uint64(entry.Size)})
		names = append(append(names, entry.Name...), 0)
	}
	symbolBytes := uint64(len(symbols) * elf.Sym64Size)
	header := elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT),
		Ehsize: 64, Shoff: 64, Shentsize: 64, Shnum: 3, Shstrndx: stringsSection,
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	sections := []elf.Section64{
		{},
		{Type: uint32(elf.SHT_SYMTAB), Off: symbolsAt, Size: symbolBytes, Link: stringsSection, Entsize: elf.Sym64Size},
		{Type: uint32(elf.SHT_STRTAB), Off: symbolsAt + symbolBytes, Size: uint64(len(names))},
	}
	var file []byte
	for _, part := range []any{header, sections, symbols, names} {
		file, _ = binary.Append(file, binary.LittleEndian, part) // each has a fixed size
	}
	return file
}

type module struct {
	device  *Device
	globals map[string]addr.Device
}

// Load gives each symbol that has a size a block of its own.
func (d *Device) Load(i *image.Image) (device.Module, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if err := d.call("Load"); err != nil {
		return nil, err
	}
	m := &module{d, map[string]addr.Device{}}
	for name, symbol := range i.Symbols() {
		if symbol.Size > 0 {
			b := d.addGlobal(uintptr(symbol.Size))
			b.lent, m.globals[name] = true, b.begin
		}
	}
	d.modules++
	return m, nil
}

func (m *module) call(name string) error {
	m.device.lock.Lock()
	defer m.device.lock.Unlock()
	return m.device.call(name)
}

func (m *module) Global(name string) (addr.Device, error) {
	return m.globals[name], m.call("Global")
}
func (m *module) Kernel(string) (device.Kernel, error) { return kernel{}, m.call("Kernel") }
func (m *module) Start(device.Queue) error             { return m.call("Start") }
func (m *module) Stop(device.Queue) error              { return m.call("Stop") }

func (m *module) Unload() error {
	d := m.device
	d.lock.Lock()
	defer d.lock.Unlock()
	for _, address := range m.globals {
		d.remove(device.Global, address)
	}
	d.modules--
	return d.call("Unload")
}

type kernel struct{}

func (kernel) IsSilent() bool   { return true }
func (kernel) MaxThreads() int  { return 0 }
func (kernel) Resident(int) int { return 0 }
