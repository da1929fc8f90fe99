/* What a trace's metadata says, in one form for TSDL and for CTF 2. It lives until it is compiled. */
#ifndef TD_FORMATS_CTF_METADATA_MODEL_H
#define TD_FORMATS_CTF_METADATA_MODEL_H

#include "formats/ctf/text.h"

/* Types are parsed and compiled by recursion. */
#define CTF_MAX_TYPE_DEPTH 100
#define CTF_MAX_NUMBER_BITS 4096
#define CTF_UUID_BYTES 16
#define CTF_NS_PER_SECOND 1000000000
#define CTF_PACKET_MAGIC 0xc1fc1fc1U
#define CTF_METADATA_MAGIC 0x75d11d57U
#define CTF_FRAGMENT_START 0x1e /* ASCII's record separator, before each piece of CTF 2 metadata. */

/* The parts of a packet and of an event, in the order of their bytes. */
typedef enum ctf_scope {
  CTF_PACKET_HEADER,
  CTF_PACKET_CONTEXT,
  CTF_EVENT_HEADER,
  CTF_COMMON_CONTEXT,
  CTF_SPECIFIC_CONTEXT,
  CTF_PAYLOAD,
  CTF_SCOPE_COUNT
} ctf_scope;

/* What a field means to the decoder itself. A set of roles has a bit for each. */
typedef enum ctf_role {
  CTF_ROLE_MAGIC,
  CTF_ROLE_UUID,
  CTF_ROLE_STREAM_CLASS,
  CTF_ROLE_STREAM_ID,
  CTF_ROLE_TOTAL_BITS,
  CTF_ROLE_CONTENT_BITS,
  CTF_ROLE_END_TIME,
  CTF_ROLE_DISCARDED,
  CTF_ROLE_SEQUENCE,
  CTF_ROLE_TIME,
  CTF_ROLE_EVENT_CLASS,
  CTF_ROLE_NAME, /* Of the thread or the stream. No metadata states this one. */
  CTF_ROLE_COUNT
} ctf_role;

#define CTF_BIT(role) (1U << (role))

/* The values from `low` to `low + extent`. In this form one test serves signed and unsigned fields. */
typedef struct ctf_range {
  uint64_t low;
  uint64_t extent;
  uint32_t meaning; /* A label, or the index of a variant's option. */
} ctf_range;

typedef TD_VECTOR(ctf_range) ctf_ranges;

TD_INLINE bool ctf_range_has(const ctf_range *range, uint64_t value) {
  return value - range->low <= range->extent;
}

/* An enumeration's labels. They outlive the model. */
typedef struct ctf_labels {
  ctf_ranges ranges;
  bool are_flags; /* A label applies if the value has any of the bits in `low`. */
} ctf_labels;

/* The way to an earlier field that gives a length or selects an option. */
typedef struct ctf_location {
  bool has_origin;
  ctf_scope origin;
  TD_VECTOR(td_string) steps; /* 0 goes up one structure. */
  size_t offset;
} ctf_location;

typedef enum ctf_kind {
  CTF_INTEGER,
  CTF_BOOLEAN,
  CTF_FLOAT,
  CTF_STRING, /* Ends with a zero unit. */
  CTF_TEXT,   /* Has a length in bytes. */
  CTF_ARRAY,
  CTF_STRUCT,
  CTF_VARIANT,
  CTF_OPTIONAL /* A variant with one option, which may not be selected. */
} ctf_kind;

typedef enum ctf_byte_order { CTF_NATIVE, CTF_LITTLE_ENDIAN, CTF_BIG_ENDIAN } ctf_byte_order;

typedef struct ctf_type ctf_type;

typedef struct ctf_member {
  td_string name; /* As locations have it. */
  td_string key;  /* As args have it. */
  const ctf_type *type;
} ctf_member;

/* A type can be used in many places, so nothing in it depends on its place. */
struct ctf_type {
  ctf_kind kind;
  uint32_t alignment; /* In bits. */
  uint32_t height;    /* The levels of types inside it. */
  uint32_t roles;

  uint32_t bits;          /* Of a number, or 0 for LEB128; of a text's code unit. */
  uint32_t exponent_bits; /* Of a float. */
  ctf_byte_order byte_order;
  bool is_signed;
  bool is_reversed;  /* The bit order is not the usual one for the byte order. */
  bool is_character; /* In TSDL, an array of these is text. */
  td_string clock;   /* The clock that TSDL maps an integer to. */
  const ctf_labels *labels;

  const ctf_location *location; /* Of the length or the selector. NULL where `length` is the length. */
  uint64_t length;
  const ctf_type *element;
  TD_VECTOR(ctf_member) members; /* Or options. */
  ctf_ranges choices;            /* Empty where labels select by name, or a boolean selects. */
};

typedef struct ctf_clock {
  td_string name;
  uint64_t frequency;
  int64_t seconds; /* With `cycles`, the time at which the clock is 0. */
  uint64_t cycles;
  /* Two clocks can be compared if they agree in either of these hashes. */
  uint64_t origin;
  uint64_t identity;
} ctf_clock;

/* A class of streams or of events, with those of the scopes that it defines. */
typedef struct ctf_class {
  uint64_t id;
  uint64_t stream_id; /* Of an event class. */
  bool has_stream_id;
  td_string name; /* Of an event class, or of a stream class's clock. */
  const ctf_type *scopes[CTF_SCOPE_COUNT];
  size_t offset;
} ctf_class;

typedef struct ctf_model {
  td_heap *heap;         /* For the model itself. */
  td_heap *lasting_heap; /* For what the compiled form keeps. */
  td_sink *sink;
  td_bytes text; /* Zeros follow it. Offsets in the model refer to it. */

  bool is_ctf2;
  ctf_byte_order byte_order;
  bool has_uuid;
  uint8_t uuid[CTF_UUID_BYTES];
  uint64_t identity;     /* A hash that all folders of one trace share; 0 if the trace has none. */
  td_buffer environment; /* Packed args. */
  const ctf_type *packet_header;
  TD_VECTOR(ctf_clock) clocks;
  TD_VECTOR(ctf_class) streams;
  TD_VECTOR(ctf_class) events;
  td_map clock_by_name; /* To the index plus 1. */
  td_map member_names;  /* Has each structure or variant, with each of its names. */
} ctf_model;

/* Fails with the line and column of `offset`. */
TD_PRINTF(3) _Noreturn void td_ctf_reject(const ctf_model *model, size_t offset, const char *format, ...);

ctf_type *td_ctf_new_type(ctf_model *model, ctf_kind kind, uint32_t alignment);
ctf_type *td_ctf_new_array(ctf_model *model, const ctf_type *element, size_t offset);
void td_ctf_add_member(ctf_model *model, ctf_type *parent, ctf_member member, size_t offset);
bool td_ctf_has_member(const ctf_model *model, const ctf_type *parent, td_string name);

/* Fails if there is no room for a level below `depth`. */
void td_ctf_check_depth(const ctf_model *model, uint32_t depth, size_t offset);

/* These check what they are given, and return it. */
uint32_t td_ctf_alignment(const ctf_model *model, uint64_t bits, size_t offset);
uint32_t td_ctf_number_bits(const ctf_model *model, uint64_t bits, size_t offset);

/* An integer of the metadata, which can be anything from INT64_MIN to UINT64_MAX. */
typedef struct ctf_literal {
  uint64_t bits;
  bool is_negative;
} ctf_literal;

ctf_range td_ctf_range(const ctf_model *model, ctf_literal low, ctf_literal high, size_t offset);

/* `cycles` may be negative, or more than a second's. */
void td_ctf_add_clock(ctf_model *model, ctf_clock clock, ctf_literal seconds, ctf_literal cycles,
                      size_t offset);
const ctf_clock *td_ctf_find_clock(const ctf_model *model, td_string name); /* NULL if there is none. */

/* Fills a model, which has its heaps and its sink, from a `metadata` file. Changes `file`. */
void td_ctf_parse_metadata(ctf_model *model, td_buffer *file);
void td_ctf_parse_tsdl(ctf_model *model);
void td_ctf_parse_ctf2(ctf_model *model);

#endif
