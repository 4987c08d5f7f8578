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

// image is the engine's library as it lies in this process's memory.
type image struct {
	// slots holds, for each function that it imports, the place in its global offset table.
	slots map[string]*uintptr
	code  code
}

func readImage(library string, handle uintptr) (*image, error) {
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
	address, err := purego.Dlsym(handle, anchorSymbol)
	if err != nil {
		return nil, err
	}
	at := func(offset uint64) unsafe.Pointer {
		return unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&address)), int(offset)-int(symbols[anchor].Value))
	}
	relocations := make([]elf.Rela64, section.Size/uint64(binary.Size(elf.Rela64{})))
	err = binary.Read(section.Open(), file.ByteOrder, relocations)
	if err != nil {
		return nil, err
	}
	im := &image{slots: map[string]*uintptr{}, code: codeOf(file, at)}
	for _, r := range relocations {
		// DynamicSymbols leaves out the null symbol, which has the index 0.
		i := int(elf.R_SYM64(r.Info)) - 1
		if i >= 0 && i < len(symbols) {
			im.slots[symbols[i].Name] = (*uintptr)(at(r.Off))
		}
	}
	return im, nil
}

// redirectImports makes the library call the given functions in place of libc's of the same names. It writes them into
// the global offset table, as the dynamic linker would for LD_PRELOAD, which needs a compiled library.
func (im *image) redirectImports(functions map[string]uintptr) error {
	for name, function := range functions {
		slot, ok := im.slots[name]
		if !ok {
			return fmt.Errorf("the library does not import %s: it is not the build of chDB that this release expects", name)
		}
		pageSize := os.Getpagesize()
		page := unsafe.Add(unsafe.Pointer(slot), -int(uintptr(unsafe.Pointer(slot))%uintptr(pageSize)))
		err := unix.Mprotect(unsafe.Slice((*byte)(page), pageSize), unix.PROT_READ|unix.PROT_WRITE)
		if err != nil {
			return fmt.Errorf("redirect %s: %w", name, err)
		}
		*slot = function
	}
	return nil
}
