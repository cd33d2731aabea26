#include "support/Version.h"

#include "support/Error.h"

#include <llvm/Support/MathExtras.h>

#include <elf.h>
#include <span>

/// The linker defines this as the start of the library's own image.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[];

std::string_view picket::versionString() { return PICKET_VERSION; }

std::string_view picket::buildId() {
  const auto *header = reinterpret_cast<const Elf64_Ehdr *>(__ehdr_start);
  const auto *segments = reinterpret_cast<const Elf64_Phdr *>(__ehdr_start + header->e_phoff);
  for (const Elf64_Phdr &segment : std::span(segments, header->e_phnum)) {
    for (size_t offset = 0; segment.p_type == PT_NOTE && offset < segment.p_memsz;) {
      const char *start = __ehdr_start + segment.p_vaddr + offset;
      const auto *note = reinterpret_cast<const Elf64_Nhdr *>(start);
      size_t description = llvm::alignTo(sizeof *note + note->n_namesz, segment.p_align);
      if (note->n_type == NT_GNU_BUILD_ID)
        return {start + description, note->n_descsz};
      offset += llvm::alignTo(description + note->n_descsz, segment.p_align);
    }
  }
  internalError("the library was linked without a build id");
}
