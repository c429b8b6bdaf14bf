// Data races, by happens-before: two accesses to one byte race if they are by different threads, at least one writes,
// they are not both atomic, and no barrier, __syncwarp() or lock lies between them. The schedule plays no part.
//
// Each granule of an object keeps up to four stamps: who accessed it, when and where. A new access is compared with
// them, and then replaces those that it makes redundant, so most granules only ever hold one. When there is no room,
// a stamp is dropped whose like remains; that can hide a race among many readers, but never invents one.
#include "checks/check.h"
#include "checks/chorus.h"

enum {
    STAMP_SLOTS = 4,
    REPEAT_SLOTS = 8,
    FULLY_TRACKED_GRANULES = 1 << 20,
    PLACE_BITS = 13,
    PLACE_COUNT = 1 << PLACE_BITS,
    WARPS = MAX_LANES / WARP_LANES
};

// A launch that has raced this often is plainly wrong, and every further race is slow to find. From then on, an object
// is checked in each block only until it has raced there a number of times too.
enum { AMPLE_LAUNCH_RACES = 1 << 19, AMPLE_BLOCK_RACES = 256 };

// From the top: clock, place, kind, lane, and a bit that says that the next slot is in use. Clocks start above 0.
typedef uint64_t Stamp;
// A read that conflicts only with plain writes.
enum { KIND_PEEK = ACCESS_ATOMIC + 1 };
enum { STAMP_MORE = 1, LANE_SHIFT = 1, KIND_SHIFT = 11, PLACE_SHIFT = 13, CLOCK_SHIFT = PLACE_SHIFT + PLACE_BITS };

typedef struct {
    int shift;                     // a granule is 1 << shift bytes: the smallest access so far
    Stamp *slots[STAMP_SLOTS];     // each made when first needed
    uint64_t written_at;           // the clock of the latest write or atomic
    uint64_t raced_in, race_count; // the Moment.block_clock of its latest race, and how many it had in that block
    Chorus *chorus;                // may be NULL
} History;

// What lanes know of one another beyond barriers. Entries from before the latest barrier say nothing new.
typedef struct {
    uint64_t whole_warp[WARPS];         // when all its lanes last synchronised
    uint64_t (*seen)[WARP_LANES];       // [lane][lane of its warp]: the same for fewer; made when first needed
    uint64_t *acquired, block_acquired; // when each lane last took a lock, and any did before the latest barrier
} Order;

// The latest race, whose repeats only need counting.
typedef struct {
    Evidence evidence;
    Stamp earlier; // only its kind and place, and whether it was in another block
} Latest;

// An instruction's latest access, which a loop such as `c[i] += ...` makes again and again.
typedef struct {
    const Place *place;
    const MemoryObject *object;
    uint64_t clock;
    uint32_t first_offset;
    struct Footprint {
        LaneMask mask;
        uint32_t offsets[MAX_LANES];
    } * footprint; // made when first needed
    bool has_footprint;
} Repeat;

typedef struct {
    Check check;
    Order order;
    const Place **places; // by id; an entry is set before a stamp names it
    uint32_t place_room;
    GArray *block_starts; // BlockStart
    Latest latest;
    uint64_t race_count;
    bool has_reported;
    Repeat repeats[REPEAT_SLOTS];
} Races;

typedef struct {
    uint64_t clock, block;
    uint64_t pace; // the clock ticks that it, and each block up to the next entry, took
} BlockStart;

// An access being checked.
typedef struct {
    Races *races;
    const Moment *now;
    const Access *access;
    History *history;
    Stamp oldest;  // stamps below this are void
    Stamp settled; // stamps from `block` up to this are ordered before everything that follows
    Stamp block;
} Visit;

static uint64_t stamp_clock(Stamp stamp)
{
    return stamp >> CLOCK_SHIFT;
}

static int stamp_lane(Stamp stamp)
{
    return stamp >> LANE_SHIFT & (MAX_LANES - 1);
}

// An AccessKind, or KIND_PEEK.
static int stamp_kind(Stamp stamp)
{
    return stamp >> KIND_SHIFT & 3;
}

static void free_history(void *data)
{
    History *history = data;
    for (int slot = 0; slot < STAMP_SLOTS; slot++) g_free(history->slots[slot]);
    g_clear_pointer(&history->chorus, chorus_free);
    g_free(history);
}

// How many granules a slot covers. To bound memory, the first takes at most twice a large object's size, which is
// enough for elements of 4 bytes, and the others cover only its start. A kernel's races repeat along an array.
static size_t slot_room(const MemoryObject *object, int shift, int slot)
{
    size_t limit = slot ? FULLY_TRACKED_GRANULES : MAX(2 * FULLY_TRACKED_GRANULES, object->info.size / 4);
    return MIN(object->info.size >> shift, limit) + 1;
}

static Stamp *new_slot(const MemoryObject *object, int shift, int slot)
{
    Stamp *stamps = memory_reserve(slot_room(object, shift, slot) * sizeof(Stamp), true);
    if (!stamps) g_error("out of memory for the race check");
    return stamps;
}

static void refine(History *history, const MemoryObject *object, int shift)
{
    for (int slot = 0; slot < STAMP_SLOTS && history->slots[slot]; slot++) {
        g_autofree Stamp *coarse = history->slots[slot];
        Stamp *fine = history->slots[slot] = new_slot(object, shift, slot);
        size_t room = slot_room(object, shift, slot), next_room = slot_room(object, shift, 1);
        for (size_t i = 0; i < room; i++) {
            Stamp stamp = coarse[i >> (history->shift - shift)];
            if (stamp) fine[i] = i < next_room ? stamp : stamp & ~(Stamp)STAMP_MORE;
        }
    }
    history->shift = shift;
}

static History *history_for(const Access *access)
{
    MemoryObject *object = access->object;
    int shift = __builtin_ctz(access->size);
    if (!object->history) {
        History *history = object->history = g_new0(History, 1);
        object->free_history = free_history;
        history->slots[0] = new_slot(object, history->shift = shift, 0);
    }
    if (shift < ((History *)object->history)->shift) refine(object->history, object, shift);
    return object->history;
}

static bool happened_before(const Visit *visit, Stamp stamp, int lane)
{
    const Order *order = &visit->races->order;
    uint64_t clock = stamp_clock(stamp);
    if (order->acquired && clock < MAX(order->acquired[lane], order->block_acquired)) return true;
    if (stamp < visit->block) return false;
    int other = stamp_lane(stamp);
    if (stamp < visit->settled || other == lane) return true;
    return other / WARP_LANES == lane / WARP_LANES && (clock < order->whole_warp[lane / WARP_LANES] ||
                                                       (order->seen && clock < order->seen[lane][other % WARP_LANES]));
}

static uint64_t block_at(const Races *races, uint64_t clock)
{
    const BlockStart *starts = (const BlockStart *)races->block_starts->data;
    guint low = 0, high = races->block_starts->len;
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        *(starts[middle].clock <= clock ? &low : &high) = middle;
    }
    return starts[low].block + (clock - starts[low].clock) / starts[low].pace;
}

// The other write has either just been made by this instruction, or is what memory holds.
static bool writes_same_value(const Visit *visit, Stamp earlier, Stamp stamp)
{
    const Access *access = visit->access;
    if (stamp_kind(earlier) != ACCESS_WRITE || stamp_kind(stamp) != ACCESS_WRITE) return false;
    int lane = stamp_lane(stamp), other = stamp_lane(earlier);
    bool together = earlier >> PLACE_SHIFT == stamp >> PLACE_SHIFT && other < lane && mask_has(access->mask, other) &&
                    access->offsets[other] == access->offsets[lane];
    uint64_t old = together ? lanes_get(access->values, other)
                            : bytes_read(access->object->bytes + access->offsets[lane], access->size);
    return !((old ^ lanes_get(access->values, lane)) << (64 - 8 * access->size));
}

static void flush_latest(Races *races)
{
    if (races->latest.evidence.count) check_report(&races->check.observer, &races->latest.evidence);
    races->latest.evidence.count = 0;
}

static void count_race(const Visit *visit)
{
    History *history = visit->history;
    history->race_count = history->raced_in == visit->now->block_clock ? history->race_count + 1 : 1;
    history->raced_in = visit->now->block_clock;
    visit->races->race_count++;
}

static void report(const Visit *visit, Stamp earlier, Stamp stamp)
{
    Races *races = visit->races;
    const Access *access = visit->access;
    const Moment *now = visit->now;
    const Stamp kind_and_place = ((Stamp)1 << CLOCK_SHIFT) - (1 << KIND_SHIFT);
    EvidenceKind kind = writes_same_value(visit, earlier, stamp) ? EVIDENCE_SAME_VALUE_RACE : EVIDENCE_RACE;
    races->has_reported = true;
    if (kind == EVIDENCE_RACE) count_race(visit);
    Stamp key = (earlier & kind_and_place) | (earlier < visit->block);
    Latest *latest = &races->latest;
    if (latest->evidence.count && latest->evidence.kind == kind && latest->earlier == key) {
        latest->evidence.count++;
        return;
    }
    flush_latest(races);
    latest->earlier = key;
    Evidence *evidence = &latest->evidence;
    *evidence = check_evidence(kind, now, access->place, stamp_lane(stamp), access->kind);
    Moment then = earlier >= visit->block
                      ? *now
                      : (Moment){.launch = now->launch, .block = block_at(races, stamp_clock(earlier))};
    evidence->other = check_site(&then, races->places[earlier >> PLACE_SHIFT & (PLACE_COUNT - 1)], stamp_lane(earlier),
                                 stamp_kind(earlier) == KIND_PEEK ? ACCESS_READ : stamp_kind(earlier));
    evidence->object = access->object->info;
    evidence->offset = evidence->lowest = evidence->highest = access->offsets[stamp_lane(stamp)];
    evidence->size = access->size;
    evidence->count = 1;
}

// Whether whatever races with an access of kind `other` also races with one of `kind`.
static bool covers(int kind, int other)
{
    return kind == ACCESS_WRITE || kind == other || other == KIND_PEEK;
}

static bool conflict(int kind, int other)
{
    return kind == ACCESS_WRITE || other == ACCESS_WRITE || (kind != other && kind != KIND_PEEK && other != KIND_PEEK);
}

// Of stamps of one kind, one from an earlier block stands for all, and two from different warps for any number.
static bool adds_nothing(const Visit *visit, const Stamp *kept, int count, Stamp stamp)
{
    int first_warp = -1;
    for (int i = 0; i < count; i++) {
        if (!covers(stamp_kind(kept[i]), stamp_kind(stamp))) continue;
        bool is_own = kept[i] >= visit->block && stamp_lane(kept[i]) == stamp_lane(stamp);
        if (is_own && stamp_clock(kept[i]) == stamp_clock(stamp)) return true;
        if (visit->races->order.acquired || stamp_kind(stamp) == ACCESS_WRITE || stamp_kind(kept[i]) == ACCESS_WRITE)
            continue;
        if (kept[i] < visit->block) return true;
        int warp = stamp_lane(kept[i]) / WARP_LANES;
        if (first_warp >= 0 && warp != first_warp) return true;
        first_warp = warp;
    }
    return false;
}

// The latest stamp of the commonest kind; of two writes, which have raced already, the older.
static int least_needed(const Stamp *kept, int count)
{
    int of_kind[KIND_PEEK + 1] = {0}, chosen = 0;
    for (int i = 0; i < count; i++) of_kind[stamp_kind(kept[i])]++;
    for (int i = 1; i < count; i++)
        if (of_kind[stamp_kind(kept[i])] >= of_kind[stamp_kind(kept[chosen])]) chosen = i;
    return chosen;
}

static void check_granule(const Visit *visit, size_t granule, Stamp stamp)
{
    History *history = visit->history;
    Stamp kept[STAMP_SLOTS], next = STAMP_MORE;
    int kind = stamp_kind(stamp);
    int count = 0;
    for (int slot = 0; next & STAMP_MORE; slot++) {
        next = history->slots[slot][granule];
        Stamp earlier = next & ~(Stamp)STAMP_MORE;
        if (earlier < visit->oldest) continue;
        bool ordered = happened_before(visit, earlier, stamp_lane(stamp));
        if (!ordered && conflict(kind, stamp_kind(earlier))) report(visit, earlier, stamp);
        bool both_write = kind == ACCESS_WRITE && stamp_kind(earlier) == ACCESS_WRITE;
        bool is_spare = count && (both_write || (kept[0] < visit->block && !visit->races->order.acquired &&
                                                 stamp_kind(kept[0]) == stamp_kind(earlier)));
        if (!(ordered && covers(kind, stamp_kind(earlier))) && !is_spare) kept[count++] = earlier;
    }
    if (!adds_nothing(visit, kept, count, stamp))
        kept[count < STAMP_SLOTS ? count++ : least_needed(kept, count)] = stamp;
    if (count > 1 && granule >= slot_room(visit->access->object, history->shift, 1)) {
        if (kind == ACCESS_WRITE) kept[0] = stamp;
        count = 1;
    }
    for (int slot = 0; slot < count; slot++) {
        if (!history->slots[slot]) history->slots[slot] = new_slot(visit->access->object, history->shift, slot);
        history->slots[slot][granule] = kept[slot] | (slot + 1 < count);
    }
}

// Whether a granule's only stamp is of this kind, which is not a write, and from an earlier block.
static bool is_represented(Stamp only, int kind, Stamp oldest, Stamp earlier_blocks)
{
    return !(only & STAMP_MORE) && only >= oldest && only < earlier_blocks && kind != ACCESS_WRITE &&
           stamp_kind(only) == kind;
}

static void check_lanes(const Visit *visit, Stamp base)
{
    const Access *access = visit->access;
    Stamp *first = visit->history->slots[0];
    const int shift = visit->history->shift, granules = access->size >> shift;
    const Stamp oldest = visit->oldest, clock_and_lane = ~(((Stamp)1 << CLOCK_SHIFT) - (1 << KIND_SHIFT));
    const uint32_t *offsets = access->offsets;
    const int kind = stamp_kind(base);
    const size_t room = slot_room(access->object, shift, 0);
    const Stamp earlier_blocks = visit->races->order.acquired ? 0 : visit->block;
    FOR_EACH_LANE (lane, access->mask) {
        Stamp stamp = base | lane << LANE_SHIFT;
        for (size_t granule = offsets[lane] >> shift, end = MIN(granule + granules, room); granule < end; granule++) {
            Stamp earlier = first[granule];
            // The usual cases: nothing was here, or only this thread since it last synchronised.
            bool is_own = !((earlier ^ stamp) & clock_and_lane);
            if ((earlier < oldest && !(earlier & STAMP_MORE)) || (is_own && covers(kind, stamp_kind(earlier))))
                first[granule] = stamp;
            else if (is_own ? stamp_kind(earlier) != ACCESS_WRITE
                            : !is_represented(earlier, kind, oldest, earlier_blocks))
                check_granule(visit, granule, stamp);
        }
    }
}

// The same threads at the same addresses, with no synchronisation since, have left their stamps already. Whatever came
// in between was compared with those, so in a launch with no race so far there is nothing to learn.
static bool repeats_itself(Races *races, const Moment *now, const Access *access)
{
    Repeat *last = &races->repeats[access->place->id % REPEAT_SLOTS];
    int first = mask_first(access->mask);
    const uint32_t *offsets = access->offsets + first;
    if (last->first_offset != *offsets || last->clock != now->clock || last->place != access->place ||
        last->object != access->object) {
        *last = (Repeat){access->place, access->object, now->clock, *offsets, last->footprint, false};
        return false;
    }
    size_t size = (mask_last(access->mask) - first + 1) * sizeof *offsets;
    if (last->has_footprint &&
        memcmp(last->footprint->mask.words, access->mask->words, sizeof access->mask->words) == 0 &&
        memcmp(last->footprint->offsets, offsets, size) == 0)
        return !races->has_reported;
    if (!last->footprint) last->footprint = g_new(struct Footprint, 1);
    last->footprint->mask = *access->mask;
    memcpy(last->footprint->offsets, offsets, size);
    last->has_footprint = true;
    return false;
}

static void access_memory(Observer *self, const Moment *now, const Access *access)
{
    bool shared = access->object->info.space == PTX_SHARED;
    uint64_t oldest = shared ? now->barrier_clock : now->grid_clock;
    const History *known = access->object->history;
    if (access->kind == ACCESS_READ && access->settled && (!known || known->written_at < oldest)) return;

    Races *races = (Races *)self;
    if (races->race_count > AMPLE_LAUNCH_RACES && known && known->raced_in == now->block_clock &&
        known->race_count > AMPLE_BLOCK_RACES)
        return;
    if (access->kind == ACCESS_READ && known && known->chorus && chorus_covers(known->chorus, now, access)) return;
    if (repeats_itself(races, now, access)) return;
    Visit visit = {races,
                   now,
                   access,
                   history_for(access),
                   oldest << CLOCK_SHIFT,
                   now->barrier_clock << CLOCK_SHIFT,
                   now->block_clock << CLOCK_SHIFT};
    if (access->kind != ACCESS_READ) visit.history->written_at = now->clock;
    uint32_t place = access->place->id % PLACE_COUNT;
    if (place >= races->place_room)
        races->places = g_renew(const Place *, races->places, races->place_room = 2 * place + 16);
    races->places[place] = access->place;
    int kind = access->kind == ACCESS_READ && access->peeks ? KIND_PEEK : (int)access->kind;
    check_lanes(&visit, now->clock << CLOCK_SHIFT | place << PLACE_SHIFT | kind << KIND_SHIFT);
    if (races->latest.evidence.count && races->latest.evidence.kind == EVIDENCE_SAME_VALUE_RACE)
        chorus_add(&visit.history->chorus, now, access);
    flush_latest(races);
}

// Blocks that each take the same time are kept as one entry, so that a huge grid needs no huge list.
static void block_started(Observer *self, const Moment *now)
{
    Races *races = (Races *)self;
    races->order.block_acquired = 0;
    if (races->order.acquired) memset(races->order.acquired, 0, MAX_LANES * sizeof(uint64_t));
    if (!races->block_starts) races->block_starts = g_array_new(FALSE, FALSE, sizeof(BlockStart));
    GArray *starts = races->block_starts;
    BlockStart *last = starts->len ? &g_array_index(starts, BlockStart, starts->len - 1) : NULL;
    if (last) last->pace = now->clock - last->clock;
    BlockStart *before = starts->len > 1 ? last - 1 : NULL;
    if (before && before->pace == last->pace &&
        last->clock - before->clock == (last->block - before->block) * last->pace)
        g_array_set_size(starts, starts->len - 1);
    g_array_append_val(starts, ((BlockStart){now->clock, now->block, UINT64_MAX}));
}

static void barrier(Observer *self, G_GNUC_UNUSED const Moment *now)
{
    Order *order = &((Races *)self)->order;
    for (int lane = 0; order->acquired && lane < MAX_LANES; lane++)
        order->block_acquired = MAX(order->block_acquired, order->acquired[lane]);
}

static void warp_sync(Observer *self, const Moment *now, int warp, uint32_t lanes)
{
    Order *order = &((Races *)self)->order;
    uint64_t acquired = 0, *own_acquired = order->acquired ? order->acquired + warp * WARP_LANES : NULL;
    for (int lane = 0; own_acquired && lane < WARP_LANES; lane++)
        if (lanes >> lane & 1) acquired = MAX(acquired, own_acquired[lane]);
    for (int lane = 0; own_acquired && lane < WARP_LANES; lane++)
        if (lanes >> lane & 1) own_acquired[lane] = acquired;
    if (lanes == UINT32_MAX) {
        order->whole_warp[warp] = now->clock;
        return;
    }
    if (!order->seen) order->seen = g_malloc0_n(MAX_LANES, sizeof *order->seen);
    uint64_t(*seen)[WARP_LANES] = order->seen + warp * WARP_LANES, joined[WARP_LANES] = {0};
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        for (int other = 0; other < WARP_LANES; other++)
            joined[other] = lanes >> other & 1 ? now->clock : MAX(joined[other], seen[__builtin_ctz(rest)][other]);
    for (uint32_t rest = lanes; rest; rest &= rest - 1) memcpy(seen[__builtin_ctz(rest)], joined, sizeof joined);
}

// Which release it pairs with is not tracked: all that came before counts as ordered, which errs towards silence.
static void acquire(Observer *self, const Moment *now, const LaneMask *mask)
{
    Order *order = &((Races *)self)->order;
    if (!order->acquired) order->acquired = g_new0(uint64_t, MAX_LANES);
    FOR_EACH_LANE (lane, mask) order->acquired[lane] = now->clock;
}

static void finish(Check *check)
{
    Races *races = (Races *)check;
    g_free(races->order.seen);
    g_free(races->order.acquired);
    g_free(races->places);
    for (int i = 0; i < REPEAT_SLOTS; i++) g_free(races->repeats[i].footprint);
    if (races->block_starts) g_array_unref(races->block_starts);
}

const CheckKind race_check = {
    .state_size = sizeof(Races),
    .observer = {.block_started = block_started,
                 .access = access_memory,
                 .barrier = barrier,
                 .warp_sync = warp_sync,
                 .acquire = acquire},
    .finish = finish,
};
