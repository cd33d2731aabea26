#pragma once
// Every access of a kernel to memory: it is checked against its region, compared with earlier ones, and only
// then carried out.

#include "devices/check/run/Run.h"

namespace picket::check {

/// The region of a pointer whose origin the code does not show.
Region &locate(Item &item, Address address);

/// Where an access goes, and which operation makes it.
struct Target {
  Region *region = nullptr;
  Address address = 0;
  size_t bytes = 0;
  SiteId site = 0;
};

// These take and leave values in the group's mailbox.
void load(Item &item, Target target, const AsyncCopy *copy = nullptr);
void store(Item &item, Target target, const AsyncCopy *copy = nullptr);
void loadVolatile(Item &item, Target target);
void storeVolatile(Item &item, Target target);

/// Stores the mailbox's first byte all over the target.
void fill(Item &item, Target target);
void move(Item &item, Target target, Target source);

/// Makes private memory unwritten again.
void forget(Target target);

struct AtomicOperands {
  ir::MemoryOrder order{};
  ir::MemoryOrder failureOrder{};
  ir::Scope scope{};
};

/// The mailbox holds the value and, from byte 8 on, the expected one.
void atomic(Item &item, Target target, AtomicOperands operands);

inline bool holds(const Region &region, Address address, size_t bytes) {
  return bytes <= region.bytes && address - region.base <= region.bytes - bytes;
}

// The rest is `load` and `store` for one size, with a short path for an access that is plainly in order.

template <size_t Bytes>
bool isZero(const std::byte *bytes) {
  static constexpr std::array<std::byte, Bytes> zeros{};
  return std::memcmp(bytes, zeros.data(), Bytes) == 0;
}

template <size_t Bytes, AccessClass::Kind Kind>
bool trackQuickly(const Item &item, const Shadow &shadow, Address address, SiteId site) {
  if (!shadow.writes)
    return true;
  if (Bytes != size_t{1} << shadow.cellShift || address % Bytes != 0)
    return false;
  const Run &run = item.group().run;
  size_t cell = address / Bytes - shadow.firstCell;
  Space space = shadow.buffer ? Global : Local;
  Record record(item.id, run.history.now(), site, Kind);
  return Kind == AccessClass::Read ? run.races.readQuickly(item, shadow, cell, space, record)
                                   : run.races.writeQuickly(item, shadow, cell, space, record);
}

template <size_t Bytes>
void loadFixed(Item &item, Region *region, Address address, SiteId site) {
  const Shadow *shadow = region->shadow;
  if (!holds(*region, address, Bytes) ||
      !(shadow->buffer ? shadow->buffer->isWritten(address, Bytes)
                       : isZero<Bytes>(shadow->unwritten + (address - region->base))) ||
      !trackQuickly<Bytes, AccessClass::Read>(item, *shadow, address, site))
    return load(item, {region, address, Bytes, site});
  Mailbox &mailbox = item.groupState->mailbox;
  std::memcpy(mailbox.value.data(), reinterpret_cast<const void *>(address), Bytes);
  std::memset(mailbox.unwritten.data(), 0, Bytes);
}

template <size_t Bytes>
void storeFixed(Item &item, Region *region, Address address, SiteId site) {
  const Shadow *shadow = region->shadow;
  const Mailbox &mailbox = item.groupState->mailbox;
  if (!holds(*region, address, Bytes) || shadow->isConstant || !isZero<Bytes>(mailbox.unwritten.data()) ||
      !trackQuickly<Bytes, AccessClass::Write>(item, *shadow, address, site))
    return store(item, {region, address, Bytes, site});
  std::memcpy(reinterpret_cast<void *>(address), mailbox.value.data(), Bytes);
  if (!shadow->buffer)
    std::memset(shadow->unwritten + (address - region->base), 0, Bytes);
  else if (!shadow->buffer->isWritten(address, Bytes))
    shadow->buffer->setWritten(address, Bytes);
}

} // namespace picket::check
