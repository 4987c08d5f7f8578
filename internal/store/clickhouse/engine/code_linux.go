package engine

import (
	"debug/elf"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// code is the parts of a loaded program or library that are never written, and so are the same as its file.
type code [][]byte

// codeOf needs to be told at which address each of the file's own lies.
func codeOf(file *elf.File, at func(address uint64) unsafe.Pointer) (parts code) {
	page := uint64(os.Getpagesize())
	for _, p := range file.Progs {
		// Only whole pages, since the rest of one may belong to a part that is written.
		start, end := (p.Vaddr+page-1)/page*page, (p.Vaddr+p.Filesz)/page*page
		if p.Type == elf.PT_LOAD && p.Flags&elf.PF_W == 0 && start < end {
			parts = append(parts, unsafe.Slice((*byte)(at(start)), end-start))
		}
	}
	return parts
}

// release lets go of the code that has run so far, most of which only a start or a large import needs. It stays in the
// system's file cache for as long as there is room, and what runs again is mapped again.
func (c code) release() {
	for _, part := range c {
		// If the system declines, the code stays.
		_ = unix.Madvise(part, unix.MADV_DONTNEED)
	}
}

// releaseOwnCode does nothing for a program that was built to be loaded at any address.
func releaseOwnCode() {
	file, err := elf.Open("/proc/self/exe")
	if err != nil {
		return
	}
	defer file.Close()
	if file.Type == elf.ET_EXEC {
		codeOf(file, func(address uint64) unsafe.Pointer { return unsafe.Add(nil, address) }).release()
	}
}
