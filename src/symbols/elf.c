/* ELF files of either width and byte order. Opening one reads its segments, sections and notes. */
#include "symbols/state.h"

enum { CLASS_AT = 4, ORDER_AT = 5, CLASS_32 = 1, CLASS_64 = 2, LITTLE = 1, BIG = 2 };
enum { TYPE_PROGRAM = 2, TYPE_SHARED = 3, MACHINE_ARM = 40 };
enum { SEGMENT_LOAD = 1, SEGMENT_EXECUTES = 1, SEGMENT_WRITES = 2, MIN_PAGE = 4096 };
enum { SECTION_SYMTAB = 2, SECTION_NOTE = 7, SECTION_DYNSYM = 11, FIRST_SPECIAL_SECTION = 0xff00 };
enum {
  SYMBOL_LABEL = 0,
  SYMBOL_FUNCTION = 2,
  SYMBOL_IFUNC = 10,
  BINDING_LOCAL = 0,
  BINDING_GLOBAL = 1,
  BINDING_WEAK = 2
};
enum { NOTE_HEADER_BYTES = 12, NOTE_BUILD_ID = 3 };
enum {
  MAX_SEGMENTS = 256,
  MAX_TABLE_BYTES = 16 << 20,
  MAX_NOTES = 64,
  MAX_NOTE_BYTES = 4096,
  SYMBOLS_AT_ONCE = 32768
};

/* Its offset and size in a file of 32 bits, and in one of 64. */
typedef struct field {
  uint8_t at[2];
  uint8_t size[2];
} field;

#define FIELD(at32, size32, at64, size64) ((field){{at32, at64}, {size32, size64}})
#define WORD(at32, at64) FIELD(at32, 4, at64, 8)
#define U32(at32, at64) FIELD(at32, 4, at64, 4)
#define U16(at32, at64) FIELD(at32, 2, at64, 2)

static const uint32_t header_bytes[] = {52, 64};
static const uint32_t segment_bytes[] = {32, 56};
static const uint32_t section_bytes[] = {40, 64};
static const uint32_t symbol_bytes[] = {16, 24};

typedef struct extent {
  uint64_t offset;
  uint64_t size;
} extent;

typedef struct segment {
  extent in_file;
  uint64_t address;
  uint64_t size;
  uint64_t alignment;
  uint64_t flags;
} segment;

typedef struct entry_table {
  uint64_t offset;
  uint32_t entry_size;
  uint64_t count;
} entry_table;

typedef struct td_elf {
  bool is_wide;
  bool is_big_endian;
  bool has_thumb_bit;
  entry_table segment_table;
  entry_table section_table;
  TD_VECTOR(segment) segments;
  TD_VECTOR(uint64_t) section_ends;
  TD_VECTOR(extent) notes; /* Those that are still to be read. */
  extent symbols;          /* Likewise. */
  extent strings;
} td_elf;

static uint64_t load(const td_elf *elf, const uint8_t *entry, field which) {
  unsigned size = which.size[elf->is_wide];
  /* A gathered range has padding. */
  uint64_t value = td_low_bits(td_load_u64(entry + which.at[elf->is_wide]), 8 * size);
  return elf->is_big_endian ? td_swap_bytes(value, size) : value;
}

static void reject_at(td_given_file *file, uint64_t offset, const char *cause) {
  td_given_file_reject(file, offset <= INT64_MAX ? (int64_t)offset : TD_NO_OFFSET, cause);
}

static void ask_for_table(td_given_file *file, const entry_table *table, uint32_t least_size,
                          td_range_reader *reader) {
  if (table->count > 0 &&
      (table->entry_size < least_size || table->count > MAX_TABLE_BYTES / table->entry_size)) {
    reject_at(file, table->offset, "a table of this ELF file has an impossible size");
  } else {
    td_given_file_ask(file, table->offset, (uint32_t)table->count * table->entry_size, reader);
  }
}

static bool is_whole(td_given_file *file, const entry_table *table, td_bytes bytes) {
  if (bytes.size == table->count * table->entry_size) return true;
  reject_at(file, table->offset, "this ELF file ends before a table of its headers does");
  return false;
}

static uint64_t padded(uint64_t size) {
  return (size + 3) & ~(uint64_t)3;
}

static void read_notes(td_given_file *file, td_bytes notes) {
  td_elf *elf = file->elf;
  while (notes.size >= NOTE_HEADER_BYTES) {
    uint64_t name_size = load(elf, notes.data, U32(0, 0));
    uint64_t size = load(elf, notes.data, U32(4, 4));
    uint64_t start = NOTE_HEADER_BYTES + padded(name_size);
    if (start + size > notes.size) break;
    if (name_size == 4 && memcmp(notes.data + NOTE_HEADER_BYTES, "GNU", 4) == 0 &&
        load(elf, notes.data, U32(8, 8)) == NOTE_BUILD_ID) {
      file->build_id.size = (uint8_t)TD_MIN(size, TD_MAX_BUILD_ID);
      memcpy(file->build_id.bytes, notes.data + start, file->build_id.size);
      return;
    }
    td_bytes_advance(&notes, (size_t)TD_MIN(start + padded(size), notes.size));
  }
  if (elf->notes.count == 0) return;
  extent next = elf->notes.at[--elf->notes.count];
  td_given_file_ask(file, next.offset, (uint32_t)TD_MIN(next.size, MAX_NOTE_BYTES), read_notes);
}

static extent extent_of(const td_elf *elf, const uint8_t *section) {
  return (extent){load(elf, section, WORD(16, 24)), load(elf, section, WORD(20, 32))};
}

static void read_sections(td_given_file *file, td_bytes bytes) {
  td_elf *elf = file->elf;
  const entry_table *table = &elf->section_table;
  if (!is_whole(file, table, bytes)) return;
  TD_COVER(file->owner->heap, &elf->section_ends, (size_t)table->count);
  /* Backwards, so that the notes come off their list in the order of the file. */
  for (size_t i = (size_t)table->count; i-- > 0;) {
    const uint8_t *section = bytes.data + i * table->entry_size;
    uint64_t type = load(elf, section, U32(4, 4));
    uint64_t link = load(elf, section, U32(24, 40));
    extent place = extent_of(elf, section);
    elf->section_ends.at[i] = load(elf, section, WORD(12, 16)) + place.size;
    if (type == SECTION_NOTE && elf->notes.count < MAX_NOTES) TD_PUSH(file->owner->heap, &elf->notes, place);
    if (type != SECTION_SYMTAB && (type != SECTION_DYNSYM || file->has_full_table)) continue;
    if (link >= table->count) {
      reject_at(file, table->offset + i * table->entry_size, "the symbols of this ELF file have no strings");
      return;
    }
    file->has_full_table = type == SECTION_SYMTAB;
    elf->symbols = place;
    elf->strings = extent_of(elf, bytes.data + link * table->entry_size);
  }
  read_notes(file, (td_bytes){0});
}

/* A count that does not fit the header is the size of the first section. */
static void read_section_count(td_given_file *file, td_bytes first) {
  td_elf *elf = file->elf;
  if (!is_whole(file, &elf->section_table, first)) return;
  elf->section_table.count = extent_of(elf, first.data).size;
  ask_for_table(file, &elf->section_table, section_bytes[elf->is_wide], read_sections);
}

static void read_segments(td_given_file *file, td_bytes bytes) {
  td_elf *elf = file->elf;
  if (!is_whole(file, &elf->segment_table, bytes)) return;
  for (size_t at = 0; at < bytes.size && elf->segments.count < MAX_SEGMENTS;
       at += elf->segment_table.entry_size) {
    const uint8_t *entry = bytes.data + at;
    if (load(elf, entry, U32(0, 0)) != SEGMENT_LOAD) continue;
    TD_PUSH(file->owner->heap, &elf->segments,
            (segment){.in_file = {load(elf, entry, WORD(4, 8)), load(elf, entry, WORD(16, 32))},
                      .address = load(elf, entry, WORD(8, 16)),
                      .size = load(elf, entry, WORD(20, 40)),
                      .alignment = load(elf, entry, WORD(28, 48)),
                      .flags = load(elf, entry, U32(24, 4))});
  }
  bool lacks_count = elf->section_table.count == 0 && elf->section_table.offset != 0;
  elf->section_table.count += lacks_count;
  ask_for_table(file, &elf->section_table, section_bytes[elf->is_wide],
                lacks_count ? read_section_count : read_sections);
}

void td_elf_open(td_given_file *file, td_bytes head) {
  const uint8_t *at = head.data;
  if (head.size < header_bytes[0] || (at[CLASS_AT] != CLASS_32 && at[CLASS_AT] != CLASS_64) ||
      (at[ORDER_AT] != LITTLE && at[ORDER_AT] != BIG) || head.size < header_bytes[at[CLASS_AT] == CLASS_64]) {
    td_given_file_reject(file, 0, "the header of this ELF file is damaged");
    return;
  }
  td_elf *elf = file->elf = TD_NEW(file->owner->heap, td_elf);
  elf->is_wide = at[CLASS_AT] == CLASS_64;
  elf->is_big_endian = at[ORDER_AT] == BIG;
  uint64_t type = load(elf, at, U16(16, 16));
  /* A build folder is full of object files, whose symbols have no addresses yet. */
  if (type != TYPE_PROGRAM && type != TYPE_SHARED) {
    file->kind = TD_SYMBOLS_NONE;
    return;
  }
  elf->has_thumb_bit = load(elf, at, U16(18, 18)) == MACHINE_ARM;
  elf->segment_table = (entry_table){load(elf, at, WORD(28, 32)), (uint32_t)load(elf, at, U16(42, 54)),
                                     load(elf, at, U16(44, 56))};
  elf->section_table = (entry_table){load(elf, at, WORD(32, 40)), (uint32_t)load(elf, at, U16(46, 58)),
                                     load(elf, at, U16(48, 60))};
  ask_for_table(file, &elf->segment_table, segment_bytes[elf->is_wide], read_segments);
}

static void add_symbol(td_given_file *file, const uint8_t *entry) {
  const td_elf *elf = file->elf;
  uint64_t info = load(elf, entry, FIELD(12, 1, 4, 1));
  uint64_t type = info & 15;
  uint64_t binding = info >> 4;
  uint64_t section = load(elf, entry, U16(14, 6));
  uint64_t start = load(elf, entry, WORD(4, 8));
  uint64_t size = load(elf, entry, WORD(8, 16));
  uint32_t name = (uint32_t)load(elf, entry, U32(0, 0));
  if (section == 0) return;
  /* It names nothing, but may be an anchor such as the kernel's _text. */
  if (type == SYMBOL_LABEL && binding == BINDING_GLOBAL) td_symbol_table_add(&file->table, start, 0, name, 0);
  if (type != SYMBOL_FUNCTION && type != SYMBOL_IFUNC) return;
  if (elf->has_thumb_bit) start &= ~(uint64_t)1;
  uint32_t flags = size > 0 ? TD_SYMBOL_SIZED : 0;
  if (binding != BINDING_WEAK) flags |= TD_SYMBOL_STRONG;
  if (binding != BINDING_WEAK && binding != BINDING_LOCAL) flags |= TD_SYMBOL_GLOBAL;
  if (size == 0 && section < TD_MIN(elf->section_ends.count, FIRST_SPECIAL_SECTION))
    size = TD_MAX(elf->section_ends.at[section], start) - start;
  td_symbol_table_add(&file->table, start, size, name, flags);
}

static void read_strings(td_given_file *file, td_bytes bytes) {
  if (bytes.size < file->elf->strings.size) {
    reject_at(file, file->elf->strings.offset, "this ELF file ends before the names of its symbols do");
    return;
  }
  td_given_file_keep_names(file);
  td_symbol_table_sort(&file->table);
}

static uint32_t next_symbols_size(const td_elf *elf) {
  uint32_t size = symbol_bytes[elf->is_wide];
  return (uint32_t)TD_MIN(elf->symbols.size / size, SYMBOLS_AT_ONCE) * size;
}

static void read_some_symbols(td_given_file *file, td_bytes bytes) {
  td_elf *elf = file->elf;
  if (bytes.size < next_symbols_size(elf)) {
    reject_at(file, elf->symbols.offset, "this ELF file ends before its symbols do");
    return;
  }
  for (size_t at = 0; at < bytes.size; at += symbol_bytes[elf->is_wide]) add_symbol(file, bytes.data + at);
  elf->symbols = (extent){elf->symbols.offset + bytes.size, elf->symbols.size - bytes.size};
  if (next_symbols_size(elf) > 0) {
    td_given_file_ask(file, elf->symbols.offset, next_symbols_size(elf), read_some_symbols);
  } else {
    td_given_file_ask(file, elf->strings.offset, (uint32_t)elf->strings.size, read_strings);
  }
}

void td_elf_read_symbols(td_given_file *file) {
  const td_elf *elf = file->elf;
  if (elf->strings.size > TD_MAX_NAMES_BYTES || elf->symbols.size > TD_MAX_NAMES_BYTES) {
    reject_at(file, elf->symbols.offset, "the symbols of this ELF file, or their names, take over 1 GiB");
  } else {
    td_given_file_ask(file, elf->symbols.offset, next_symbols_size(elf), read_some_symbols);
  }
}

bool td_elf_has_symbols(const td_given_file *file) {
  return file->elf->strings.size > 0;
}

static const segment *code_of(const td_elf *elf) {
  for (size_t i = 0; i < elf->segments.count; i++) {
    if (elf->segments.at[i].flags & SEGMENT_EXECUTES) return &elf->segments.at[i];
  }
  return NULL;
}

bool td_elf_has_code(const td_given_file *file) {
  const segment *code = code_of(file->elf);
  return !code || code->in_file.size >= code->size ||
         (code->flags & SEGMENT_WRITES && code->in_file.size > MIN_PAGE);
}

uint64_t td_elf_image_start(const td_given_file *file) {
  const td_elf *elf = file->elf;
  uint64_t low = elf->segments.count > 0 ? UINT64_MAX : 0;
  for (size_t i = 0; i < elf->segments.count; i++) low = TD_MIN(low, elf->segments.at[i].address);
  return low & ~(uint64_t)(MIN_PAGE - 1);
}

bool td_elf_is_entry(const td_given_file *file, const td_symbol *symbol, uint64_t value) {
  return value - symbol->start <= file->elf->has_thumb_bit;
}

bool td_elf_locate(const td_given_file *file, uint64_t code_offset, uint64_t *address) {
  const td_elf *elf = file->elf;
  if (!td_elf_has_code(file)) {
    /* The offsets of a debug file are void. But address and offset of a segment differ by a multiple of its
     * alignment, and its mapping starts less than a page before it. */
    const segment *code = code_of(elf);
    uint64_t alignment = UINT64_C(1) << td_highest_bit(code->alignment | MIN_PAGE);
    *address += (code->address - code_offset) & ~(alignment - 1);
    return *address - code->address < code->size;
  }
  for (size_t i = 0; i < elf->segments.count; i++) {
    const segment *loaded = &elf->segments.at[i];
    if (*address - loaded->in_file.offset >= loaded->in_file.size) continue;
    *address += loaded->address - loaded->in_file.offset;
    return true;
  }
  return false;
}
