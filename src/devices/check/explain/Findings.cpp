#include "devices/check/explain/Findings.h"

#include "devices/check/LibraryFiles.h"
#include "devices/check/explain/Directives.h"
#include "devices/check/explain/RaceFindings.h"
#include "ir/ReservedMemory.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using llvm::formatv;

namespace picket::check {
namespace {

/// Such as "component 'w'", if only some of a vector's are unwritten.
std::string unwrittenComponents(unsigned count, std::span<const std::byte> unwritten) {
  std::vector<std::string> names;
  for (unsigned index = 0; index < count && unwritten.size() >= count; ++index)
    if (llvm::any_of(unwritten.subspan(index * (unwritten.size() / count), unwritten.size() / count),
                     [](std::byte bits) { return bits != std::byte{0}; }))
      names.push_back("'" + componentName(index, count) + "'");
  if (names.empty() || names.size() == count)
    return "";
  return (names.size() == 1 ? "component " : "components ") + llvm::join(names, ", ");
}

/// In hierarchical parallelism, DPC++ has every work-item store the kernel's closure to one local variable.
bool isCopyOfClosure(const Race &race, const KernelMap &map, const Object &object) {
  return map.language == Language::Sycl && race.space == Local && race.severity == Severity::SameValue &&
         object.name.find("__SYCLKernel") != std::string::npos;
}

/// SYCL's library writes whole kernels around the user's lambda, as for a reduction. No line of the user's
/// leads to a fault in those, so the finding starts with one that tells which kernel it is.
void leadWithUsersLine(Finding &finding, const KernelMap &map) {
  if (map.language != Language::Sycl || !isOfLibrary(finding.locations.front().file))
    return;
  for (const std::unique_ptr<SourcePoint> &point : map.points)
    if (point->line && point->file && !isOfLibrary(point->file->path)) {
      finding.locations.insert(finding.locations.begin(),
                               Narrator::at(*point, "the fault is in the code that SYCL puts around this"));
      return;
    }
}

/// Triton's own code fills shared memory, and lets every thread that holds an element store it. Their values
/// may differ in the last bit, as after a reduction whose first step is fused with a product.
bool isMeant(const Race &race, const KernelMap &map) {
  bool areCopies = race.earlier.access() == AccessClass::Write && race.later.access() == AccessClass::Write &&
                   map.sites[race.earlier.site()].point == map.sites[race.later.site()].point;
  return map.language == Language::Triton && race.space == Local &&
         (areCopies || race.severity == Severity::SameValue);
}

} // namespace

Findings::Findings(const FixedState &launch, const SharedState &shared, Diagnoses &diagnoses)
    : narrator(launch, shared.memory), races({.history = shared.history,
                                              .order = shared.order,
                                              .sites = launch.map.sites,
                                              .diagnoses = diagnoses,
                                              .diagnosesGuesses = !launch.options.suppressions.empty()}),
      launch(launch), memory(shared.memory) {}

void Findings::add(Finding finding, bool endsLaunch) {
  // A launch with a million groups may have a million of these.
  for (Entry &entry : entries)
    if (!endsLaunch && isSameFault(entry.finding, finding)) {
      ++entry.finding.count;
      return;
    }
  entries.push_back({std::move(finding), endsLaunch});
}

Finding *Findings::meet(Kind kind, SiteId site, uint32_t detail) {
  auto [found, isNew] = known.try_emplace({static_cast<unsigned>(kind), site, detail}, entries.size());
  if (!isNew) {
    ++entries[found->second].finding.count;
    return nullptr;
  }
  return &entries.emplace_back(narrator.finding(kind, ""), kind == Kind::StepLimit).finding;
}

Finding *Findings::meetUnlessRaced(Kind kind, SiteId site, uint32_t detail, ObjectId object) {
  Finding *finding = meet(kind, site, detail);
  if (finding)
    entries.back().source = object;
  return finding;
}

void Findings::outOfBounds(ItemId item, SiteId site, AccessClass access, const Extent &extent,
                           Address address, size_t bytes) {
  Finding *finding = meet(Kind::OutOfBounds, site, extent.object);
  if (!finding)
    return;
  const char *verb = access.writes() ? "write" : "read";
  std::string deed = narrator.deed(access, item);
  if (!extent.shadow) {
    bool freed = memory.wasFreed(address);
    finding->message = formatv("{0} through a pointer into {1}", verb,
                               freed ? "memory that has been freed" : "no buffer or variable");
    if (extent.object != 0) {
      finding->variable = memory.object(extent.object).name;
      finding->message = formatv("{0} through '{1}', which {2}", verb, finding->variable,
                                 freed         ? "points to memory that has been freed"
                                 : extent.base ? "points to no memory of the device"
                                               : "is null");
    }
    return narrator.blame(*finding, site, formatv("address {0:x} {1}", address, deed));
  }
  const Object &object = memory.object(extent.object);
  auto offset = static_cast<int64_t>(address - extent.base);
  auto size = static_cast<int64_t>(bytes);
  bool isInside = offset >= 0 && bytes <= extent.bytes && static_cast<size_t>(offset) <= extent.bytes - bytes;
  finding->variable = object.name;
  finding->advice = isInside ? "" : narrator.words.boundsAdvice;
  finding->message = formatv("{0} {1} {2}", verb,
                             isInside     ? "to"
                             : offset < 0 ? "before the start of"
                                          : "past the end of",
                             narrator.what(extent.object));
  // Triton joins neighbouring elements into one access.
  bool isOneElement = launch.map.language != Language::Triton;
  narrator.blame(
      *finding, site,
      isOneElement && offset % size == 0 && extent.bytes % bytes == 0
          ? formatv("element {0} of {1} {2}", offset / size, extent.bytes / bytes, deed).str()
          : formatv("{0} bytes at offset {1} of {2} {3}", bytes, offset, extent.bytes, deed).str());
  if (object.declared && object.declared->line)
    finding->notes.push_back(narrator.at(*object.declared, formatv("'{0}' is declared here", object.name)));
}

void Findings::misaligned(Record record, const Extent &extent, Address address) {
  if (Finding *finding = meet(Kind::MisalignedAccess, record.site())) {
    finding->variable = memory.object(extent.object).name;
    finding->message = "access to " + narrator.what(extent.object) + " is not aligned to its type";
    finding->advice = formatv("a GPU {0} here: align the address, or access the parts one by one",
                              finding->isWarning ? "may fault" : "fails the launch");
    narrator.blame(
        *finding, record.site(),
        formatv("offset {0} {1}", address - extent.base, narrator.deed(record.access(), record.item())));
  }
}

void Findings::accessMode(Record record, const Extent &extent, Address address) {
  Finding *finding = meet(Kind::AccessMode, record.site(), extent.object);
  if (!finding)
    return;
  bool writes = record.access().writes();
  finding->variable = memory.object(extent.object).name;
  finding->message = formatv("{0} {1}, which was created with {2}", writes ? "write to" : "read of",
                             narrator.what(extent.object), writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
  finding->advice = "create it with CL_MEM_READ_WRITE";
  narrator.blame(
      *finding, record.site(),
      formatv("offset {0} {1}", address - extent.base, narrator.deed(record.access(), record.item())));
}

void Findings::noteUnwrittenStore(SiteId site, Origin origin, ObjectId object, size_t offset, size_t bytes) {
  if (auto load = unwrittenLoads.find(siteOf(origin));
      load != unwrittenLoads.end() && load->second.first == object && load->second.second - offset < bytes)
    unwrittenUpdates.insert(site);
}

/// An update such as `+=` needs a value itself, so no order of the accesses would give it one.
bool Findings::mayInitialize(Record access) const {
  const Site &site = launch.map.sites[access.site()];
  return access.access().writes() && !unwrittenUpdates.contains(access.site()) &&
         !(site.kind == SiteKind::Atomic && ir::rowOf(site.atomic).dependsOnOld);
}

void Findings::unwrittenUse(ItemId item, SiteId site, Use use, Origin origin,
                            std::span<const std::byte> stored) {
  if (use == Use::GlobalStore && isStoreOfLibgomp(site, launch.map))
    return;
  SiteId load = siteOf(origin);
  Finding *finding = meet(Kind::UninitializedRead, site, load);
  if (!finding)
    return;
  constexpr std::array uses{"decides a branch", "forms an address", "is stored to global memory"};
  narrator.blame(*finding, site, "used by " + narrator.who(item));
  std::string source;
  std::string member;
  const Site &from = launch.map.sites[load < launch.map.sites.size() ? load : 0];
  if (auto found = unwrittenLoads.find(load); found != unwrittenLoads.end()) {
    auto [object, offset] = found->second;
    entries.back().source = object;
    finding->variable = memory.object(object).name;
    source = narrator.what(object);
    // A load of a whole struct or vector says nothing about which part is used.
    member = from.components == 0 && !from.mayHoldPadding ? memory.object(object).members.at(offset) : "";
    narrator.blame(
        *finding, load,
        formatv("loaded here from {0}, which nothing has written", narrator.where(object, offset)));
  } else if (from.point) {
    finding->variable = from.variable;
    source = from.variable.empty() ? "" : "'" + from.variable + "'";
    member = from.member;
    if (from.kind == SiteKind::Collective) {
      narrator.blame(*finding, load, "taken here from a lane that is absent or does not exist");
      finding->advice =
          "use the value only where its lane takes part, or let every lane take part with a neutral one";
    } else if (from.point->line) {
      narrator.blame(*finding, load,
                     origin & notYetRead ? "declared here" : "read here before it is written");
    }
  }
  if (!member.empty())
    source = formatv("member '{0}' of {1}", member, source);
  std::string components = unwrittenComponents(launch.map.sites[site].components, stored);
  finding->message =
      formatv("an unwritten value{0} {1}{2}", source.empty() ? "" : " from " + source,
              uses.at(static_cast<size_t>(use)), components.empty() ? "" : " as " + components);
  if (use == Use::GlobalStore && !(components.empty() && member.empty()))
    finding->advice = formatv("give {0} a value, even if nothing uses it",
                              components.empty() ? "'" + member + "'" : components);
  if (from.product)
    explainProduct(*finding, launch.map.sites[from.product]);
}

void Findings::explainProduct(Finding &finding, const Site &product) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &memory.argumentBytes()[product.factor], std::min(product.type.bits / 8, 8U));
  uint64_t sign = product.type.real ? uint64_t{1} << (product.type.bits - 1) : 0;
  if (bits & ~sign)
    return;
  const std::vector<size_t> &offsets = launch.map.argumentOffsets;
  const ir::Parameter &parameter =
      launch.map.signature
          .parameters[std::ranges::upper_bound(offsets, product.factor) - offsets.begin() - 1];
  std::string factor = parameter.name.empty() || 8 * parameter.size != product.type.bits
                           ? "the other"
                           : "'" + parameter.name + "'";
  finding.advice = "";
  finding.notes.insert(
      finding.notes.begin(),
      narrator.at(*product.point,
                  formatv("it is an operand of this product, and although {0} is 0, {1}", factor,
                          product.type.real ? "0 times NaN is NaN" : "it is still read"),
                  formatv("read it only if {0} is not 0", factor)));
}

void Findings::missingFromMask(const Item &item) {
  if (Finding *finding = meet(Kind::InvalidCollective, launch.idOf(*item.site))) {
    finding->message = formatv("a {0} is missing from its own mask", narrator.words.item);
    narrator.blame(
        *finding, launch.idOf(*item.site),
        formatv("{0} is lane {1}, and the mask is {2:x8}", narrator.who(item.id), item.lane, item.mask));
  }
}

void Findings::unequalOperands(const Item &item, const Item &first) {
  if (Finding *finding = meet(Kind::InvalidCollective, launch.idOf(*item.site), 1)) {
    finding->message = "a broadcast is not from one " + std::string(narrator.words.item);
    finding->advice = "name the same one everywhere, or use a shuffle";
    narrator.blame(*finding, launch.idOf(*item.site),
                   formatv("{0} names {1}, but {2} names {3}", narrator.some(first.id, 1), first.operand,
                           narrator.who(item.id), item.operand));
  }
}

void Findings::unequalCopies(const Item &item, SiteId site, const AsyncCopy &copy) {
  if (Finding *finding = meet(Kind::InvalidCollective, site)) {
    finding->message =
        "an asynchronous copy is not the same for the whole " + std::string(narrator.words.group);
    narrator.blame(*finding, site, "called by " + narrator.who(item.id));
    narrator.blame(*finding, copy.operands.site,
                   formatv("{0} by {1}",
                           site == copy.operands.site ? "called with other arguments" : "this one is called",
                           narrator.who(copy.calls.front().item)));
  }
}

void Findings::stepLimit(const Item &item, SiteId loop) {
  if (Finding *finding = meet(Kind::StepLimit, loop)) {
    finding->message = formatv("{0} has not ended after {1:N} loop iterations", narrator.group(item.id),
                               launch.options.stepLimit);
    finding->advice = "if the loop does end, raise --step-limit";
    narrator.blame(*finding, loop, narrator.who(item.id) + " is in this loop");
  }
}

void Findings::runsAway(const Item &item, SiteId loop) {
  if (Finding *finding = meet(Kind::StepLimit, loop)) {
    finding->message = narrator.group(item.id) + " has not ended long after some of it missed a barrier";
    finding->advice = "mend that first; with --step-limit 0 the launch goes on";
    narrator.blame(*finding, loop, narrator.who(item.id) + " is in this loop");
  }
}

void Findings::lanesSpin(const Item &spinner, const Item &writer, SiteId write) {
  if (Finding *finding = meet(Kind::ProgressAssumption, spinner.lastRead, write)) {
    finding->message = formatv("lanes of one {0} wait for each other", narrator.words.subGroup);
    finding->advice = "this may hang on a device that runs its lanes in lockstep";
    narrator.blame(*finding, spinner.lastRead, narrator.who(spinner.id) + " spins here");
    narrator.blame(*finding, write, "until " + narrator.some(writer.id, 1) + " writes here");
  }
}

void Findings::meetApart(const Item &first, const Item &other) {
  if (Finding *finding = meet(Kind::ProgressAssumption, launch.idOf(*first.site), launch.idOf(*other.site))) {
    finding->message = formatv("lanes of one {0} meet at different calls", narrator.words.subGroup);
    finding->advice = "this may fail on a device that runs its lanes in lockstep";
    for (const Item *item : {&first, &other})
      narrator.blame(*finding, launch.idOf(*item->site), narrator.who(item->id) + " waits here");
  }
}

void Findings::waitedForLaterGroup(const Location &spinner) {
  Finding finding =
      narrator.finding(Kind::ProgressAssumption,
                       formatv("a {0} waits for a later one that has not started", narrator.words.group));
  finding.advice = "this hangs on a device that cannot run both at once";
  finding.locations = {spinner};
  add(std::move(finding));
}

std::string Findings::describeTrap(const Item &item, SiteId site) const {
  Location at = narrator.at(site, "");
  return formatv("kernel '{0}' trapped in {1}{2}", launch.map.signature.sourceName, narrator.who(item.id),
                 at.line ? formatv(", at {0}:{1}", at.file, at.line).str() : "");
}

Report Findings::report() const {
  Report report;
  std::set<ObjectId> raced;
  std::set<ObjectId> initializedInRace;
  for (const Race &race : races.all()) {
    if (isMeant(race, launch.map) || isCopyOfClosure(race, launch.map, memory.object(race.object)) ||
        isMeantByRuntime(race, launch.map))
      continue;
    if (race.severity == Severity::SameValue && memory.object(race.object).name == ir::reservedMemoryName)
      continue;
    report.add(describeRace(narrator, races, race));
    if (race.severity != Severity::Error)
      continue;
    raced.insert(race.object);
    if (mayInitialize(race.earlier) || mayInitialize(race.later))
      initializedInRace.insert(race.object);
  }
  for (const Entry &entry : entries) {
    // A read that comes too early is one fault, and the race says how to mend it.
    bool followsFromRace =
        entry.source &&
        (entry.finding.kind == Kind::UninitializedRead ? initializedInRace : raced).contains(*entry.source);
    if (entry.endedLaunch || (launch.isChecked && launch.options.wants(entry.finding.kind) &&
                              !followsFromRace && !isMeantByRuntime(entry.finding, launch.map)))
      report.add(entry.finding);
  }
  for (Finding &finding : report.findings)
    leadWithUsersLine(finding, launch.map);
  return report;
}

} // namespace picket::check
