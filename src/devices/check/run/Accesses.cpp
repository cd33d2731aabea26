#include "devices/check/run/Accesses.h"

#include "devices/check/run/Arithmetic.h"

#include <llvm/Support/Endian.h>

namespace endian = llvm::support::endian;
using picket::ir::AtomicOp;
using picket::ir::MemoryOrder;
using picket::ir::Scope;

namespace picket::check {
namespace {

std::byte *pointer(Address address) { return reinterpret_cast<std::byte *>(address); }

bool isSolid(std::byte bits) { return bits == std::byte{0}; }

ItemId actorOf(const Item &item, const AsyncCopy *copy) { return copy ? *copy->id : item.id; }

/// Settles the target's region. False, with a finding, if the access must not be carried out.
[[gnu::always_inline]] inline bool admit(Item &item, Target &target, AccessClass access,
                                         const AsyncCopy *copy = nullptr) {
  Region *region = target.region;
  if (!region->shadow)
    if (Region &found = locate(item, target.address); found.shadow)
      region = &found;
  if (holds(*region, target.address, target.bytes) && !(access.writes() && region->shadow->isConstant)) {
    target.region = region;
    return true;
  }
  item.group().run.faults.outOfBounds(actorOf(item, copy), target.site, access, *region, target.address,
                                      target.bytes);
  return false;
}

void track(Item &item, const Target &target, Record record, const AsyncCopy *copy = nullptr) {
  const Shadow &shadow = *target.region->shadow;
  if (!shadow.writes)
    return;
  Group &group = item.group();
  Run &run = group.run;
  if ((target.address | target.bytes) % (1U << shadow.cellShift) != 0)
    return run.faults.misaligned(record, *target.region, target.address);
  const std::byte *value = record.access() == AccessClass::Write ? group.mailbox.value.data() : nullptr;
  // In CUDA, the thread that has drawn the last ticket may reset the counter with a plain store.
  bool follows = run.map.volatileIsAtomic && value && item.lastReadFrom == target.address;
  if (run.races.check({record, &group, target.region, target.address, target.bytes, value, copy,
                       follows ? item.observedUntil : 0}))
    run.record(group, {target.address, item.id, target.site, EventKind::PlainStore});
}

void readValue(Item &item, const Target &target) {
  Mailbox &mailbox = item.group().mailbox;
  const Shadow &shadow = *target.region->shadow;
  size_t offset = target.address - target.region->base;
  std::span unwritten(mailbox.unwritten.data(), target.bytes);
  std::memcpy(mailbox.value.data(), pointer(target.address), target.bytes);
  if (!shadow.buffer)
    std::memcpy(unwritten.data(), shadow.unwritten + offset, target.bytes);
  else if (shadow.buffer->isWritten(target.address, target.bytes))
    std::ranges::fill(unwritten, std::byte{0});
  else
    shadow.buffer->readUnwritten(target.address, unwritten.data(), target.bytes);

  auto first = std::ranges::find_if_not(unwritten, isSolid);
  if (first == unwritten.end())
    return;
  offset += first - unwritten.begin();
  mailbox.origin = shadow.origins ? shadow.origins[offset / sizeof(Origin)] : 0;
  if (mailbox.origin == 0 || mailbox.origin & notYetRead) {
    mailbox.origin = target.site;
    item.group().run.faults.noteUnwrittenLoad(target.site, target.region->object, offset);
  }
}

void writeValue(Item &item, const Target &target, ItemId actor) {
  Run &run = item.group().run;
  const Mailbox &mailbox = item.group().mailbox;
  const Shadow &shadow = *target.region->shadow;
  std::span unwritten(mailbox.unwritten.data(), target.bytes);
  std::memcpy(pointer(target.address), mailbox.value.data(), target.bytes);
  bool isWhole = std::ranges::all_of(unwritten, isSolid);
  if (!shadow.buffer) {
    size_t offset = target.address - target.region->base;
    std::ranges::copy(unwritten, shadow.unwritten + offset);
    for (size_t index = 0; !isWhole && index < target.bytes; ++index)
      if (!isSolid(unwritten[index]))
        shadow.origins[(offset + index) / sizeof(Origin)] = mailbox.origin;
    return;
  }
  auto isBlank = [](std::byte bits) { return bits == std::byte{0xFF}; };
  if (!isWhole && run.map.sites[target.site].mayHoldPadding && !std::ranges::all_of(unwritten, isBlank))
    return shadow.buffer->writeUnwritten(target.address, unwritten.data(), target.bytes);
  if (!isWhole)
    run.faults.unwrittenUse(actor, target.site, Use::GlobalStore, mailbox.origin);
  shadow.buffer->setWritten(target.address, target.bytes);
}

/// What a load gives that is not carried out.
void clearMailbox(Item &item) {
  Mailbox &mailbox = item.group().mailbox;
  mailbox.value = {};
  mailbox.unwritten = {};
}

void noteWaitingRead(Item &item, const Target &target, Time observedUntil = 0) {
  item.observedUntil = observedUntil;
  item.lastRead = target.site;
  item.lastReadFrom = target.address;
}

/// Lanes that signal from inside the loop in which the others spin need no more than lockstep gives.
void noteSignal(Item &item, const Target &target) {
  Group &group = item.group();
  if (group.spinners == 0 ||
      std::memcmp(pointer(target.address), group.mailbox.value.data(), target.bytes) == 0)
    return;
  for (const Item &lane : group.lanesOf(item.subGroup))
    if (lane.spinningIn && lane.lastReadFrom == target.address && &lane != &item &&
        !group.run.map.sites[lane.spinningIn].holdsMeeting &&
        !llvm::is_contained(group.run.map.sites[target.site].waitingLoops, lane.spinningIn))
      return group.run.faults.lanesSpin(lane, item, target.site);
}

/// Orders and checks an atomic access, without carrying it out.
void synchronize(Item &item, const Target &target, EventKind kind, MemoryOrder order, Scope scope,
                 bool isLegacy = false) {
  if (target.region->space == ir::PrivateSpace)
    return;
  uint8_t space = bitOf(target.region->space == ir::LocalSpace ? Local : Global);
  scope = isLegacy ? Scope::Device : std::min(scope, Scope::Device);
  Run &run = item.group().run;
  AccessClass access(kind == EventKind::AtomicLoad ? AccessClass::AtomicRead : AccessClass::AtomicWrite,
                     isLegacy ? AccessClass::legacyScope : scope);
  // The access comes before its own acquire, since another schedule may have it before the release.
  Record record(item.id, run.history.now(), target.site, access);
  if (const Shadow &shadow = *target.region->shadow;
      shadow.writes && !trackQuickly(item, shadow, target.address, target.bytes, record))
    track(item, target, record);
  const Site &site = run.map.sites[target.site];
  run.record(item.group(), {target.address, item.id, target.site, kind, space, order, scope,
                            site.kind != SiteKind::Atomic || site.isResultUsed});
}

bool isAtomicWhenVolatile(const Item &item, const Target &target) {
  return item.group().run.map.volatileIsAtomic && target.region->space == ir::GlobalSpace;
}

using Bytes = std::array<std::byte, Mailbox::capacity>;

/// Reads no more than was stored, which a processor can forward at once.
uint64_t take(const Bytes &bytes, size_t size, size_t offset = 0) {
  const std::byte *at = bytes.data() + offset;
  return size == 4 ? endian::read32le(at) : size == 8 ? endian::read64le(at) : endian::read16le(at);
}

void put(Bytes &bytes, uint64_t value) { endian::write64le(bytes.data(), value); }

} // namespace

Region &locate(Item &item, Address address) {
  if (Region *region = item.frame->privates.find(address))
    return *region;
  if (Region *region = item.group().locals.find(address))
    return *region;
  return item.group().run.memory.find(address);
}

void load(Item &item, Target target, const AsyncCopy *copy) {
  if (!admit(item, target, AccessClass::Read, copy))
    return clearMailbox(item);
  track(item, target,
        Record(actorOf(item, copy), item.group().run.history.now(), target.site, AccessClass::Read), copy);
  readValue(item, target);
}

void store(Item &item, Target target, const AsyncCopy *copy) {
  if (!admit(item, target, AccessClass::Write, copy))
    return;
  ItemId actor = actorOf(item, copy);
  track(item, target, Record(actor, item.group().run.history.now(), target.site, AccessClass::Write), copy);
  writeValue(item, target, actor);
}

void loadVolatile(Item &item, Target target) {
  if (!admit(item, target, AccessClass::Read))
    return clearMailbox(item);
  noteWaitingRead(item, target);
  if (!isAtomicWhenVolatile(item, target))
    return load(item, target);
  synchronize(item, target, EventKind::AtomicLoad, MemoryOrder::Relaxed, Scope::AllDevices);
  readValue(item, target);
}

void storeVolatile(Item &item, Target target) {
  if (!admit(item, target, AccessClass::Write))
    return;
  noteSignal(item, target);
  if (!isAtomicWhenVolatile(item, target))
    return store(item, target);
  synchronize(item, target, EventKind::AtomicStore, MemoryOrder::Relaxed, Scope::AllDevices);
  writeValue(item, target, item.id);
}

void fill(Item &item, Target target) {
  if (target.bytes == 0 || !admit(item, target, AccessClass::Write))
    return;
  Mailbox &mailbox = item.group().mailbox;
  mailbox.value.fill(std::byte{mailbox.value[0]});
  mailbox.unwritten.fill(std::byte{mailbox.unwritten[0]});
  for (size_t done = 0; done < target.bytes; done += Mailbox::capacity)
    store(item, {target.region, target.address + done, std::min(Mailbox::capacity, target.bytes - done),
                 target.site});
}

void move(Item &item, Target target, Target source) {
  if (target.bytes == 0)
    return;
  bool reads = admit(item, source, AccessClass::Read);
  if (!admit(item, target, AccessClass::Write))
    return;
  size_t pieces = llvm::divideCeil(target.bytes, Mailbox::capacity);
  for (size_t count = 0; count < pieces; ++count) {
    size_t offset = (target.address > source.address ? pieces - 1 - count : count) * Mailbox::capacity;
    size_t bytes = std::min(Mailbox::capacity, target.bytes - offset);
    if (reads)
      load(item, {source.region, source.address + offset, bytes, source.site});
    else
      clearMailbox(item);
    store(item, {target.region, target.address + offset, bytes, target.site});
  }
}

void forget(Target target) {
  if (target.region->space != ir::PrivateSpace || !holds(*target.region, target.address, target.bytes))
    return;
  const Shadow &shadow = *target.region->shadow;
  size_t offset = target.address - target.region->base;
  std::memset(shadow.unwritten + offset, 0xFF, target.bytes);
  std::fill_n(shadow.origins + offset / sizeof(Origin), llvm::divideCeil(target.bytes, sizeof(Origin)), 0);
}

void atomic(Item &item, Target target, AtomicOperands operands) {
  Mailbox &mailbox = item.group().mailbox;
  const KernelMap &map = item.group().run.map;
  const Site &site = map.sites[target.site];
  AtomicOp op = site.atomic;
  if (!admit(item, target, op == AtomicOp::Load ? AccessClass::AtomicRead : AccessClass::AtomicWrite))
    return clearMailbox(item);

  uint64_t value = take(mailbox.value, target.bytes);
  uint64_t expected = take(mailbox.value, target.bytes, sizeof(uint64_t));
  uint64_t valueUnwritten = take(mailbox.unwritten, target.bytes);
  Origin valueOrigin = mailbox.origin;
  bool isPlainWord = target.bytes == 4 && valueUnwritten == 0 && isWritten<4>(*target.region, target.address);
  if (isPlainWord)
    readWritten<4>(mailbox, target.address);
  else if (op != AtomicOp::Store)
    readValue(item, target);
  if (op != AtomicOp::Store)
    noteWaitingRead(item, target, site.isResultUsed ? item.group().run.history.now() + 1 : 0);
  uint64_t old = take(mailbox.value, target.bytes);
  uint64_t oldUnwritten = take(mailbox.unwritten, target.bytes);
  Origin oldOrigin = mailbox.origin;

  bool fails = op == AtomicOp::CompareExchange && old != expected;
  EventKind kind = op == AtomicOp::Load || fails ? EventKind::AtomicLoad
                   : op == AtomicOp::Store       ? EventKind::AtomicStore
                                                 : EventKind::AtomicUpdate;
  bool isLegacy = map.legacyGroupScope && op > AtomicOp::Store && target.region->space == ir::GlobalSpace &&
                  operands.order == MemoryOrder::Relaxed && operands.scope == Scope::WorkGroup;
  synchronize(item, target, kind, fails ? operands.failureOrder : operands.order, operands.scope, isLegacy);
  if (kind == EventKind::AtomicLoad)
    return;

  bool dependsOnOld = op > AtomicOp::Exchange && oldUnwritten != 0;
  put(mailbox.value, update(op, site.type, old, value));
  put(mailbox.unwritten, dependsOnOld ? allBits(site.type) : valueUnwritten);
  mailbox.origin = dependsOnOld ? oldOrigin : valueOrigin;
  noteSignal(item, target);
  if (isPlainWord)
    std::memcpy(pointer(target.address), mailbox.value.data(), 4);
  else
    writeValue(item, target, item.id);
  put(mailbox.value, old);
  put(mailbox.unwritten, oldUnwritten);
  mailbox.origin = oldOrigin;
}

} // namespace picket::check
