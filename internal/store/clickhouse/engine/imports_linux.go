package engine

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// anchorSymbol is any function of the library. Its address tells where the library was loaded.
const anchorSymbol = "chdb_query_cmdline"

// redirectImports makes a loaded library call the given functions in place of libc's of the same names. It writes them into
// the library's global offset table, as the dynamic linker would for LD_PRELOAD, which needs a compiled library.
func redirectImports(library string, handle uintptr, functions map[string]uintptr) error {
	slots, err := importSlots(library)
	if err != nil {
		return fmt.Errorf("read the imports of %s: %w", library, err)
	}
	anchor, err := purego.Dlsym(handle, anchorSymbol)
	if err != nil {
		return err
	}
	for name, function := range functions {
		distance, ok := slots[name]
		if !ok {
			return fmt.Errorf("%s does not import %s: it is not the build of chDB that this release expects", library, name)
		}
		slot := unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&anchor)), distance)
		pageSize := os.Getpagesize()
		page := unsafe.Add(slot, -int(uintptr(slot)%uintptr(pageSize)))
		err := unix.Mprotect(unsafe.Slice((*byte)(page), pageSize), unix.PROT_READ|unix.PROT_WRITE)
		if err != nil {
			return fmt.Errorf("redirect %s: %w", name, err)
		}
		*(*uintptr)(slot) = function
	}
	return nil
}

// importSlots returns, for each function that the library imports, how far its slot lies from anchorSymbol.
func importSlots(library string) (map[string]int, error) {
	file, err := elf.Open(library)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	anchor := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == anchorSymbol })
	section := file.Section(".rela.plt")
	if anchor < 0 || section == nil {
		return nil, fmt.Errorf("it lacks %s or .rela.plt", anchorSymbol)
	}
	relocations := make([]elf.Rela64, section.Size/uint64(binary.Size(elf.Rela64{})))
	err = binary.Read(section.Open(), file.ByteOrder, relocations)
	if err != nil {
		return nil, err
	}
	slots := map[string]int{}
	for _, r := range relocations {
		// DynamicSymbols leaves out the null symbol, which has the index 0.
		i := int(elf.R_SYM64(r.Info)) - 1
		if i >= 0 && i < len(symbols) {
			slots[symbols[i].Name] = int(r.Off) - int(symbols[anchor].Value)
		}
	}
	return slots, nil
}
