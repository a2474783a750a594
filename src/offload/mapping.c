// A construct changes a mapping's count once, however many of its items lie in the mapping, and all
// of them are copied if it was made or has gone. So the order of the items does not matter, and the
// members of a structure need no link to their parent.
#include "offload/mapping.h"

#include "base/cancellation.h"
#include "base/message.h"
#include "offload/strided.h"
#include "offload/transfer.h"

// Device storage lies at the same offset from these boundaries as the host's, which keeps the
// members of a partly mapped structure aligned. Arrays start on a boundary, as in CUDA.
enum { USUAL_ALIGNMENT = 16, STRUCTURE_ALIGNMENT = 256 };

// Copying back early is wasted if another thread then turns out to have mapped the same storage.
enum { MAX_EARLY_COPY = 64 << 10 };

static void begin_pass(struct operation *operation) {
    operation->pass = ++operation->device->last_pass;
}

static void end_pass(struct operation *operation) {
    transfers_note_attachments(operation);
    pthread_mutex_unlock(&operation->device->lock);
}

// Pins the mapping, and makes the operation wait for values that are still on their way to it.
static struct mapping *visit(struct operation *operation, struct mapping *mapping) {
    if (!mapping || mapping->visit.pass == operation->pass) return mapping;
    mapping->visit = (struct visit){.pass = operation->pass};
    mapping->pins++;
    VECTOR_PUSH(operation->pinned, mapping);
    size_t known = operation->sources.count;
    if (mapping->writer && mapping->writer != operation &&
        (known == 0 || operation->sources.at[known - 1].pass != mapping->writer_pass))
        VECTOR_PUSH(operation->sources, (struct source){mapping->writer, mapping->writer_pass});
    return mapping;
}

static struct mapping *find(struct operation *operation, const char *host, size_t size) {
    return visit(operation, table_find(&operation->device->table, host, size));
}

static void send_on_entry(struct operation *operation, struct mapping *mapping, char *host,
                          size_t size, const char *name) {
    transfer_plan(operation, TO_DEVICE, mapping, host, size, name);
    mapping->writer = operation;
    mapping->writer_pass = operation->pass;
    operation->is_writer = true;
}

static _Noreturn void refuse(const struct operation *operation, const struct item *item,
                             const char *problem, const char *detail) {
    fatal("cannot map %s to device %d%s: %s%s",
          describe_storage(item->name, item->begin, item->size).text, operation->device->number,
          describe_place(&operation->origin).text, problem, detail);
}

static void check_length(const struct operation *operation, const struct item *item) {
    if (unlikely(item->size > PTRDIFF_MAX)) refuse(operation, item, "its length is negative", "");
}

// Under unified_shared_memory, all storage is present as itself.
static void check_present(const struct operation *operation, const struct item *item) {
    if (!(item->type & ITEM_PRESENT)) return;
    if (item->mapping ? item->size == 0 || item->type & ITEM_IMPLICIT ||
                            mapping_contains(item->mapping, item->begin, item->size)
                      : operation->device->unified_memory)
        return;
    fatal("%s has the `present` modifier%s, but is not present on device %d",
          describe_storage(item->name, item->begin, item->size).text,
          describe_place(&operation->origin).text, operation->device->number);
}

static bool is_counted(const struct item *item) {
    return item->role == ROLE_STORAGE || item->role == ROLE_POINTER;
}

// The count that the item is to change, or NULL if the pass has changed it already.
static uint64_t *take_count(const struct item *item) {
    enum reference_kind kind = item->type & ITEM_HOLD ? REFERENCE_HOLD : REFERENCE_PLAIN;
    struct mapping *mapping = item->mapping;
    if (mapping->visit.counted[kind]) return NULL;
    mapping->visit.counted[kind] = true;
    return &mapping->references[kind];
}

static struct mapping *create(struct operation *operation, const struct item *item) {
    struct device *device = operation->device;
    if (!item->begin) refuse(operation, item, "its address is null", "");
    // The item that spans a structure's mapped members comes before them, and copies nothing.
    const struct item *next = item + 1;
    bool has_members = next < operation->items.at + operation->items.count &&
                       next->type & ITEM_MEMBER && next->base == item->base;
    size_t padding = (uintptr_t)item->begin % (has_members ? STRUCTURE_ALIGNMENT : USUAL_ALIGNMENT);
    char *block = device_allocate(device, &(struct event){.kind = EVENT_ALLOCATE,
                                                          .device = device->number,
                                                          .origin = &operation->origin,
                                                          .name = item->name,
                                                          .from = item->begin,
                                                          .size = padding + item->size});
    if (!block) refuse(operation, item, gpu_error(), "");
    struct mapping fields = {.host = item->begin,
                             .device = block + padding,
                             .size = item->size,
                             .base = item_host_base(item),
                             .padding = padding};
    struct mapping *mapping = visit(operation, table_add(&device->table, fields));
    mapping->visit.created = true;
    return mapping;
}

// An implicit item makes do with the part of it that is present.
static void enter_storage(struct operation *operation, struct item *item) {
    check_length(operation, item);
    struct mapping *mapping = item->mapping = find(operation, item->begin, item->size);
    check_present(operation, item);
    if (mapping && !(item->type & ITEM_IMPLICIT) &&
        !mapping_contains(mapping, item->begin, item->size))
        refuse(operation, item, "it extends beyond the mapping of ",
               describe_storage(NULL, mapping->host, mapping->size).text);
    if (!mapping) {
        if (operation->device->unified_memory && !(item->type & ITEM_CLOSE)) return;
        mapping = item->mapping = create(operation, item);
    }
    if (item->type & ITEM_TO && (mapping->visit.created || item->type & ITEM_ALWAYS))
        send_on_entry(operation, mapping, item->begin, item->size, item->name);
}

// ITEM_ATTACH takes effect only if the construct made the pointer's or the pointee's mapping.
// A pointer may be the start of a Fortran descriptor, of which the rest is sent too.
static void attach(struct operation *operation, struct item *item) {
    bool is_explicit = item->role == ROLE_ATTACH;
    size_t size = is_explicit ? max_u64(item->size, sizeof(void *)) : sizeof(void *);
    struct mapping *holder = find(operation, item->base, size);
    if (!holder || !mapping_contains(holder, item->base, sizeof(void *))) return;
    if (is_explicit) item->mapping = find(operation, item->begin, 0);
    if (!item->mapping && !operation->device->unified_memory) {
        // Nothing else gives a mapper's pointer a value, such as the null of an empty container.
        if (!is_explicit && holder->visit.created)
            send_on_entry(operation, holder, item->base, size, item->name);
        return;
    }

    bool is_due = holder->visit.created || item->type & ITEM_ALWAYS ||
                  (item->mapping ? item->mapping->visit.created : is_explicit);
    if (is_explicit && !is_due) return;
    struct attachment attachment = {(size_t)(item->base - holder->host), item_device_base(item)};
    if (mapping_attach(holder, attachment) || is_due)
        send_on_entry(operation, holder, item->base, size, item->name);
}

// Comes after all storage has been mapped, since that may be what these items refer to.
static void enter_reference(struct operation *operation, struct item *item) {
    switch (item->role) {
    case ROLE_POINTER:
        item->mapping = find(operation, item->begin, 0);
        check_present(operation, item);
        break;
    case ROLE_LOOKUP:
    case ROLE_CAPTURE: item->mapping = find(operation, item->begin, item->size); break;
    case ROLE_PRIVATE:
        if (item->type & ITEM_ATTACH) item->mapping = find(operation, item->begin, 0);
        return;
    case ROLE_VALUE: return;
    default: break;
    }
    uint64_t *count = is_counted(item) && item->mapping ? take_count(item) : NULL;
    if (count) ++*count;
    if (item->type & (ITEM_POINTEE | ITEM_ATTACH)) attach(operation, item);
    if (item->type & ITEM_RETURN) *item->result = item_device_base(item);
}

// Storage that is being copied back may not be mapped anew: the host's values are not final.
static bool must_wait(const struct operation *operation) {
    const struct table *table = &operation->device->table;
    if (likely(table->leaving == 0)) return false;
    FOR_EACH (item, operation->items) {
        if (item->role != ROLE_STORAGE) continue;
        const struct mapping *mapping = table_find_any(table, item->begin, item->size);
        if (mapping && mapping->state == MAPPING_LEAVING) return true;
    }
    return false;
}

void mapping_enter(struct operation *operation) {
    struct device *device = operation->device;
    if (operation->items.count == 0) return;
    pthread_mutex_lock(&device->lock);
    HOLD_CANCELLATION();
    while (must_wait(operation)) pthread_cond_wait(&device->progress, &device->lock);
    begin_pass(operation);
    FOR_EACH (item, operation->items)
        if (item->role == ROLE_STORAGE) enter_storage(operation, item);
    FOR_EACH (item, operation->items) enter_reference(operation, item);
    FOR_EACH (item, operation->items)
        item->may_copy_early = item->role == ROLE_STORAGE && item->type & ITEM_FROM &&
                               item->size <= MAX_EARLY_COPY && item->mapping &&
                               item->mapping->visit.created &&
                               item->mapping->attachments.count == 0 &&
                               mapping_contains(item->mapping, item->begin, item->size);
    end_pass(operation);
}

// Listeners are told of each copy that the rules call for, and of no other.
void mapping_copy_back_early(struct operation *operation) {
    if (events_wanted) return;
    FOR_EACH (item, operation->items) {
        if (!item->may_copy_early) continue;
        item->copied_back = true;
        VECTOR_PUSH(operation->transfers[FROM_DEVICE],
                    (struct transfer){.host = item->begin,
                                      .device = mapping_translate(item->mapping, item->begin),
                                      .size = item->size,
                                      .rows = 1});
    }
}

static bool is_unreferenced(const struct mapping *mapping) {
    return mapping->kind == MAPPING_COUNTED && mapping->references[REFERENCE_PLAIN] == 0 &&
           mapping->references[REFERENCE_HOLD] == 0;
}

static void retire(struct operation *operation, struct mapping *mapping) {
    struct table *table = &operation->device->table;
    if (mapping->visit.last_transfer[FROM_DEVICE] == 0) {
        table_remove(table, mapping);
        return;
    }
    mapping->state = MAPPING_LEAVING;
    table->leaving++;
    VECTOR_PUSH(operation->leaving, mapping);
}

// Only counted items have a mapping here.
static void exit_items(struct operation *operation) {
    FOR_EACH (item, operation->items) {
        if (!item->mapping) continue;
        uint64_t *count = take_count(item);
        if (count && *count > 0) --*count;
        if (item->type & ITEM_DELETE) item->mapping->references[REFERENCE_PLAIN] = 0;
    }
    FOR_EACH (item, operation->items)
        if (item->mapping && item->type & ITEM_FROM && !item->copied_back &&
            (item->type & ITEM_ALWAYS || is_unreferenced(item->mapping)))
            transfer_plan(operation, FROM_DEVICE, item->mapping, item->begin, item->size,
                          item->name);
    FOR_EACH (item, operation->items)
        if (item->mapping && item->mapping->state == MAPPING_PRESENT &&
            is_unreferenced(item->mapping))
            retire(operation, item->mapping);
    end_pass(operation);
}

void mapping_exit(struct operation *operation) {
    pthread_mutex_lock(&operation->device->lock);
    begin_pass(operation);
    FOR_EACH (item, operation->items) {
        if (!is_counted(item)) continue;
        check_length(operation, item);
        item->mapping = find(operation, item->begin, item->size);
        check_present(operation, item);
    }
    exit_items(operation);
}

void mapping_exit_kernel(struct operation *operation) {
    if (operation->pinned.count == 0) return;
    pthread_mutex_lock(&operation->device->lock);
    FOR_EACH (item, operation->items) {
        // Another thread may have deleted the mapping, or used it and so outdated an early copy.
        if (!is_counted(item) || (item->mapping && item->mapping->state != MAPPING_PRESENT))
            item->mapping = NULL;
        if (item->mapping && item->mapping->visit.pass != operation->pass)
            item->copied_back = false;
    }
    begin_pass(operation);
    FOR_EACH (item, operation->items) visit(operation, item->mapping);
    exit_items(operation);
}

static enum direction direction_of(const struct item *item) {
    return item->type & ITEM_TO ? TO_DEVICE : FROM_DEVICE;
}

// Copies each part of the storage that is present. The search for the first of them is a descent.
static void update_range(struct operation *operation, const struct item *item, char *host,
                         size_t size) {
    const struct table *table = &operation->device->table;
    char *end = host + size;
    for (struct mapping *mapping; host < end && (mapping = table_find_any(table, host, end - host));
         host = mapping->host + mapping->size) {
        for (struct mapping *earlier;
             mapping->host > host && (earlier = table_find_any(table, host, mapping->host - host));)
            mapping = earlier;
        if (mapping->state == MAPPING_PRESENT)
            transfer_plan(operation, direction_of(item), visit(operation, mapping), host,
                          end - host, item->name);
    }
}

static void update_plane(struct operation *operation, const struct item *item, struct plane plane) {
    size_t extent = (plane.rows - 1) * plane.pitch + plane.size;
    struct mapping *mapping = find(operation, plane.start, extent);
    if (!mapping) return;
    if (mapping->attachments.count > 0 || !mapping_contains(mapping, plane.start, extent)) {
        for (size_t row = 0; row < plane.rows; row++)
            update_range(operation, item, plane.start + row * plane.pitch, plane.size);
        return;
    }
    VECTOR_PUSH(operation->transfers[direction_of(item)],
                (struct transfer){.host = plane.start,
                                  .device = mapping_translate(mapping, plane.start),
                                  .size = plane.size,
                                  .rows = plane.rows,
                                  .host_pitch = plane.pitch,
                                  .device_pitch = plane.pitch,
                                  .name = item->name});
}

static void update_strided(struct operation *operation, struct item *item) {
    struct section section = section_read(item, &operation->items);
    if (section.planes == 0) return;
    item->size = section.extent;
    check_length(operation, item);
    item->mapping = find(operation, item->begin, item->size);
    check_present(operation, item);
    for (size_t i = 0; item->mapping && i < section.planes; i++)
        update_plane(operation, item, section_plane(&section, i));
}

void mapping_update(struct operation *operation) {
    pthread_mutex_lock(&operation->device->lock);
    begin_pass(operation);
    FOR_EACH (item, operation->items) {
        if (item->role == ROLE_SECTION) update_strided(operation, item);
        if (item->role != ROLE_STORAGE) continue;
        if (item->type & ITEM_STRIDED)
            fatal("cannot update a strided section%s: clang describes it in part only; build that "
                  "file with `heddle cc --gpu`",
                  describe_place(&operation->origin).text);
        check_length(operation, item);
        item->mapping = find(operation, item->begin, item->size);
        check_present(operation, item);
        if (item->type & (ITEM_TO | ITEM_FROM))
            update_range(operation, item, item->begin, item->size);
    }
    end_pass(operation);
}
