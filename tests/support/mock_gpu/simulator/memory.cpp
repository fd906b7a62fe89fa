/* Loads, stores and atomics. Each is checked for its space, bounds and alignment, and for races. */
#include "memory.hpp"

#include <map>

#include "lanewise.hpp"

namespace
{

/* An allocation, or a variable. */
struct Region {
    u64 start = 0, size = 0;
    Space space = GENERIC;
    u8 *bytes = nullptr;
    size_t lane_stride = 0;     /* of a local variable */
    History *history = nullptr; /* unless no other thread can write it */
};

struct Allocation {
    u64 size;
    bool is_touched;
    History history;
};

std::map<u64, Allocation> allocations;
std::vector<u64> touched;
std::map<u32, History> shared_histories;

const char *const SPACE_NAMES[] = {"generic", "global", "const", "param", "shared", "local"};

Region variable_at(const Warp &warp, u32 number)
{
    const Launch &launch = warp.block->launch;
    auto [space, address, start, size] = launch.variables[number];
    Region region{address, size, space};
    if (space == LOCAL) {
        region.bytes = warp.locals + start;
        region.lane_stride = launch.local_bytes;
    } else if (space == SHARED) {
        region.bytes = warp.block->shared + start;
        region.size = std::min(size, launch.shared_bytes - start); /* a launch sizes the last */
        region.history = &shared_histories[start];
    } else {
        region.bytes = (space == PARAM ? launch.parameters : launch.statics) + start;
    }
    return region;
}

Region region_before(const Warp &warp, u64 address)
{
    if (u64 number = (address >> VARIABLE_BITS) - 1; number < warp.block->launch.variable_count)
        return variable_at(warp, u32(number));
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin())
        return {};
    auto &[start, allocation] = *std::prev(after);
    if (!std::exchange(allocation.is_touched, true))
        touched.push_back(start);
    return {start, allocation.size, GLOBAL, (u8 *)start, 0, &allocation.history};
}

/* The accesses of one instruction, which mostly lie in one region. */
class Accessor
{
  public:
    Accessor(Warp &warp, const Instruction &instruction, Access access, size_t item_bytes)
        : warp_(warp), instruction_(instruction), access_(access), item_bytes_(item_bytes),
          bytes_(item_bytes * instruction.width), addresses_(warp.row(instruction.operands[0]))
    {
    }

    u8 *place(u32 lane)
    {
        u64 address = addresses_[lane] + instruction_.offset;
        if (!holds(address) || address & (bytes_ - 1))
            find(address);
        return region_.bytes + lane * region_.lane_stride + (address - region_.start);
    }

    void note(u32 lane, const u8 *item, bool changes)
    {
        if (region_.history)
            region_.history->note(region_.size, item - region_.bytes, item_bytes_, access_, changes,
                                  warp_.first_thread + lane, warp_.block->times);
    }

  private:
    bool holds(u64 address) const
    {
        u64 offset = address - region_.start;
        return offset < region_.size && offset + bytes_ <= region_.size;
    }

    __attribute__((noinline)) void find(u64 address)
    {
        region_ = region_before(warp_, address);
        if (!holds(address))
            throw Fault{"an access out of bounds, to freed memory, or to the host's"};
        if (address & (bytes_ - 1))
            throw Fault{"a misaligned access"};
        if (instruction_.space != GENERIC && instruction_.space != region_.space)
            throw Fault{std::string("the address is a ") + SPACE_NAMES[region_.space] + " one"};
        if (access_ != READ && (region_.space == CONST || region_.space == PARAM))
            throw Fault{"a write to memory that is read-only"};
    }

    Warp &warp_;
    const Instruction &instruction_;
    Access access_;
    size_t item_bytes_, bytes_;
    const u64 *addresses_;
    Region region_;
};

/* In all of these the address is the first operand. */

template <class T, Access ACCESS> void load(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    Accessor accessor(warp, instruction, ACCESS, sizeof(T));
    for (u32 lane : Each{lanes}) {
        u8 *item = accessor.place(lane);
        for (int i = 1; i <= instruction.width; i++, item += sizeof(T)) {
            accessor.note(lane, item, false);
            warp.row(instruction.operands[i])[lane] = u64(*(T *)item);
        }
    }
}

template <class T, Access ACCESS>
void store(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    Accessor accessor(warp, instruction, ACCESS, sizeof(T));
    for (u32 lane : Each{lanes}) {
        u8 *item = accessor.place(lane);
        for (int i = 1; i <= instruction.width; i++, item += sizeof(T)) {
            T value = T(warp.row(instruction.operands[i])[lane]);
            accessor.note(lane, item, value != *(T *)item);
            *(T *)item = value;
        }
    }
}

/* A card would pass over a wrong address, but it is still a slip. */
void prefetch(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    Accessor accessor(warp, instruction, READ, 1);
    for (u32 lane : Each{lanes})
        accessor.place(lane);
}

template <class T, class Change>
void update(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    Accessor accessor(warp, instruction, ATOMIC, sizeof(T));
    for (u32 lane : Each{lanes}) {
        auto operand = [&](int i) { return bits_as<T>(warp.row(instruction.operands[i])[lane]); };
        T *item = (T *)accessor.place(lane), old = *item;
        accessor.note(lane, (u8 *)item, true);
        *item = Change{}(old, operand(2), operand(3));
        warp.row(instruction.operands[1])[lane] = bits_as<u64>(old);
    }
}

/* Passes a function an argument, or takes its result. */
void copy_variable(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    Region to = region_before(warp, *warp.row(instruction.operands[0]));
    Region from = region_before(warp, *warp.row(instruction.operands[1]));
    for (u32 lane : Each{lanes})
        std::memcpy(to.bytes + lane * to.lane_stride, from.bytes + lane * from.lane_stride,
                    to.size);
}

template <class T>
void add_transfers(Operations &operations, std::initializer_list<const char *> types)
{
    for (const char *type : types) {
        Definer define{operations, type};
        define.add("ld", load<T, READ>);
        define.add("st", store<T, WRITE>);
        define.add("ld.volatile", load<T, ATOMIC>);
        define.add("st.volatile", store<T, ATOMIC>);
    }
}

template <class T> void add_atomics(Definer define)
{
    auto add = [&]<class Change>(const char *name, Change) { define.add(name, update<T, Change>); };
    add("atom.add", [](T old, T a, T) { return T(old + a); });
    add("atom.min", [](T old, T a, T) { return std::min(old, a); });
    add("atom.max", [](T old, T a, T) { return std::max(old, a); });
}

template <class T> void add_atomics_on_bits(Definer define)
{
    auto add = [&]<class Change>(const char *name, Change) { define.add(name, update<T, Change>); };
    add("atom.and", [](T old, T a, T) { return T(old & a); });
    add("atom.or", [](T old, T a, T) { return T(old | a); });
    add("atom.xor", [](T old, T a, T) { return T(old ^ a); });
    add("atom.exch", [](T, T a, T) { return a; });
    add("atom.cas", [](T old, T expected, T a) { return old == expected ? a : old; });
}

} // namespace

void add_memory_accesses(Operations &operations)
{
    add_transfers<u8>(operations, {"b8", "u8"});
    add_transfers<u16>(operations, {"b16", "u16"});
    add_transfers<u32>(operations, {"b32", "u32", "f32"});
    add_transfers<u64>(operations, {"b64", "u64", "s64", "f64"});
    add_transfers<s8>(operations, {"s8"});
    add_transfers<s16>(operations, {"s16"});
    add_transfers<s32>(operations, {"s32"});
    add_atomics<u32>({operations, "u32"});
    add_atomics<s32>({operations, "s32"});
    add_atomics<u64>({operations, "u64"});
    add_atomics<s64>({operations, "s64"});
    add_atomics<float>({operations, "f32"});
    add_atomics<double>({operations, "f64"});
    add_atomics_on_bits<u32>({operations, "b32"});
    add_atomics_on_bits<u64>({operations, "b64"});
    operations.push_back({"prefetch.L2", prefetch});
    operations.push_back({"copy", copy_variable});
}

void start_launch()
{
    for (u64 start : touched)
        if (auto found = allocations.find(start); found != allocations.end())
            found->second = {found->second.size};
    touched.clear();
}

void start_block() { shared_histories.clear(); }

const u64 *touched_allocations()
{
    touched.push_back(0);
    return touched.data();
}

extern "C" void add_allocation(u64 start, u64 size)
{
    std::memset((void *)start, POISON, size);
    allocations[start] = {size};
}

extern "C" void remove_allocation(u64 start) { allocations.erase(start); }

/* Its start, or 0. */
extern "C" u64 allocation_at(u64 address)
{
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin())
        return 0;
    auto &[start, allocation] = *std::prev(after);
    return address - start < allocation.size ? start : 0;
}
