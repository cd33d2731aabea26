#include "devices/check/program/SystemCalls.h"

#include "devices/check/program/AccessFaults.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

// What `_FORTIFY_SOURCE` calls.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" size_t __fread_chk(void *, size_t, size_t, size_t, FILE *);
extern "C" ssize_t __read_chk(int, void *, size_t, size_t);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace picket::check {
namespace {

std::atomic<PageKeeper *> theKeeper;

/// Makes a call that returns how many elements of `size` bytes it has moved. Only those count as accessed.
auto watched(const void *buffer, size_t size, size_t count, bool fills, auto call) {
  Address start = runtime::addressOf(buffer);
  std::optional<Address> byte =
      theKeeper.load()->admit({start, llvm::SaturatingMultiplyAdd(size, count, start)}, fills);
  auto moved = call();
  if (byte && moved > 0 && *byte - start < size * moved)
    theKeeper.load()->blame(*byte, fills ? HostRace::Act::Store : HostRace::Act::Load);
  return moved;
}

template <auto &Function, class Buffer, class... Rest>
ssize_t onDescriptor(int descriptor, Buffer *buffer, size_t bytes, Rest... rest) {
  return watched(buffer, 1, bytes, !std::is_const_v<Buffer>,
                 [&] { return Function(descriptor, buffer, bytes, rest...); });
}

template <auto &Function, class Buffer>
size_t onStream(Buffer *buffer, size_t size, size_t count, FILE *stream) {
  return watched(buffer, size, count, !std::is_const_v<Buffer>,
                 [&] { return Function(buffer, size, count, stream); });
}

size_t readFortified(void *buffer, size_t room, size_t size, size_t count, FILE *stream) {
  return watched(buffer, size, count, true, [&] { return __fread_chk(buffer, room, size, count, stream); });
}

/// C++'s streams write in this way.
ssize_t writePieces(int descriptor, const iovec *pieces, int count) {
  for (int index = 0; pieces && index < count && count <= IOV_MAX; ++index)
    watched(pieces[index].iov_base, pieces[index].iov_len, 1, false, [] { return 1; });
  return writev(descriptor, pieces, count);
}

Address replacementOf(llvm::StringRef name) {
  auto of = [](auto *function) { return reinterpret_cast<Address>(function); };
  return llvm::StringSwitch<Address>(name)
      .Case("read", of(onDescriptor<::read, void>))
      .Case("__read_chk", of(onDescriptor<::__read_chk, void, size_t>))
      .Cases({"pread", "pread64"}, of(onDescriptor<::pread64, void, off64_t>))
      .Case("recv", of(onDescriptor<::recv, void, int>))
      .Case("write", of(onDescriptor<::write, const void>))
      .Cases({"pwrite", "pwrite64"}, of(onDescriptor<::pwrite64, const void, off64_t>))
      .Case("send", of(onDescriptor<::send, const void, int>))
      .Case("writev", of(writePieces))
      .Case("fread", of(onStream<fread, void>))
      .Case("__fread_chk", of(readFortified))
      .Case("fwrite", of(onStream<fwrite, const void>))
      .Default(0);
}

struct Library {
  std::string name;
  Address base = 0;
  std::span<const ElfW(Phdr)> segments;

  Stretch segment(ElfW(Word) type) const {
    auto found = std::ranges::find(segments, type, &ElfW(Phdr)::p_type);
    return found == segments.end() ? Stretch()
                                   : Stretch{base + found->p_vaddr, base + found->p_vaddr + found->p_memsz};
  }

  std::map<ElfW(Sxword), Address> tags() const {
    std::map<ElfW(Sxword), Address> all;
    for (const auto *entry = reinterpret_cast<const ElfW(Dyn) *>(segment(PT_DYNAMIC).start);
         entry && entry->d_tag != DT_NULL; ++entry)
      all[entry->d_tag] = entry->d_un.d_ptr;
    return all;
  }

  bool isFilter() const { return tags().contains(DT_FILTER) || tags().contains(DT_AUXILIARY); }
};

void redirect(const Library &library, Address slot, Address replacement) {
  Stretch sealed = library.segment(PT_GNU_RELRO);
  bool isSealed = slot >= sealed.start && slot < llvm::alignDown(sealed.end, pageBytes());
  void *page = reinterpret_cast<void *>(llvm::alignDown(slot, pageBytes()));
  std::atomic_ref target(*reinterpret_cast<Address *>(slot));
  if (target == replacement || (isSealed && mprotect(page, pageBytes(), PROT_READ | PROT_WRITE) != 0))
    return;
  target = replacement;
  if (isSealed)
    mprotect(page, pageBytes(), PROT_READ);
}

void intercept(const Library &library) {
  std::map<ElfW(Sxword), Address> tags = library.tags();
  if (tags[DT_PLTREL] != DT_RELA)
    return;
  // The dynamic linker makes these absolute, unless the table is read-only.
  auto table = [&](ElfW(Sxword) tag) {
    return tags[tag] < library.base ? library.base + tags[tag] : tags[tag];
  };
  const auto *symbols = reinterpret_cast<const ElfW(Sym) *>(table(DT_SYMTAB));
  const auto *names = reinterpret_cast<const char *>(table(DT_STRTAB));
  for (const ElfW(Rela) &relocation : std::span(reinterpret_cast<const ElfW(Rela) *>(table(DT_JMPREL)),
                                                tags[DT_PLTRELSZ] / sizeof(ElfW(Rela)))) {
    const ElfW(Sym) &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (Address replacement = symbol.st_shndx == SHN_UNDEF ? replacementOf(names + symbol.st_name) : 0)
      redirect(library, library.base + relocation.r_offset, replacement);
  }
}

/// Empty unless one has been loaded since the last call.
std::vector<Library> librariesIfNew() {
  static uint64_t loadsSeen = 0;
  std::vector<Library> all;
  dl_iterate_phdr(
      [](dl_phdr_info *loaded, size_t, void *state) {
        auto &list = *static_cast<std::vector<Library> *>(state);
        if (list.empty() && std::exchange(loadsSeen, loaded->dlpi_adds) == loaded->dlpi_adds)
          return 1;
        Library library{loaded->dlpi_name, loaded->dlpi_addr, {loaded->dlpi_phdr, loaded->dlpi_phnum}};
        // Before version 2.32, glibc ends a process that opens one.
        if (!library.isFilter())
          list.push_back(std::move(library));
        return 0;
      },
      &all);
  return all;
}

} // namespace

void interceptSystemCalls(PageKeeper &keeper) {
  static std::mutex mutex;
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock)
    return;
  theKeeper = &keeper;
  // `_DYNAMIC` would not tell, since patchelf moves that section in the wheel's library.
  Dl_info self;
  void *own = nullptr;
  dladdr1(static_cast<void *>(&theKeeper), &self, &own, RTLD_DL_LINKMAP);
  for (const Library &library : librariesIfNew()) {
    // This waits for a library that is being loaded, and keeps it from being unloaded.
    void *handle = dlopen(library.name.empty() ? nullptr : library.name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
      continue;
    link_map *loaded = nullptr;
    // Picket's own table leads to the real functions.
    if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&loaded)) == 0 &&
        loaded->l_addr == library.base && loaded != own)
      intercept(library);
    dlclose(handle);
  }
}

} // namespace picket::check
