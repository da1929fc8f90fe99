/* Compiled metadata. A CTF stream has no tags and no lengths: only the types in its metadata say where a
 * field starts. They are compiled once into flat programs, which a small machine runs over each event.
 *
 *   op       one step: it aligns the position, and then mostly reads a field and appends it to packed args
 *   program  the ops up to a CTF_OP_END. Each packet header, packet context, event header and event has one
 *   slot     a register with the last value of a field, for later lengths, selectors and span rules
 *   role     what a field means to the reader, such as a timestamp or the size of the packet
 *   run      neighbouring numbers of whole bytes, whose offsets are known ahead
 *
 * An event of the type `struct { u32 fd; u16 count; string paths[count]; }` becomes:
 *
 *   0 RUN     the next 2 ops take 48 bits
 *   1 NUMBER  "fd", to slot 1
 *   2 NUMBER  "count", to slot 2
 *   3 MARK    the array "paths" starts
 *   4 REPEAT  as often as slot 2 says; with 0, go to 7
 *   5 STRING
 *   6 AGAIN   go to 5 while elements remain
 *   7 MARK    the array ends
 *   8 END
 *
 * A stream (streams/stream.c) runs the programs of a packet's header and context, and then that of an event's
 * header, which gives the event's class and time. There it waits until no other stream has an earlier event
 * (streams/merge.c). Then the class's program runs, in two gears. shortcuts.c takes runs, short strings and
 * labels: above, ops 0 to 2 cost one check of the bounds. At any other op it hands over to machine.c, which
 * does that one in full and hands back. If the window ends inside the event, its args are dropped and its
 * ctf_progress is put back, and it is read anew once there is more. So no program is ever suspended.
 *
 * The usual event header needs no program at all: see ctf_short_header. The compiler starts in classes.c. */
#ifndef TD_FORMATS_CTF_PROGRAM_SCHEMA_H
#define TD_FORMATS_CTF_PROGRAM_SCHEMA_H

#include "formats/ctf/metadata/model.h"

/* Two vector stores copy a tag, a length and a key of up to 30 bytes. Longer keys take the slow way. */
#define CTF_PREFIX_BYTES 32

typedef uint16_t ctf_slot;

/* Each op first aligns the position. */
typedef enum ctf_opcode {
  CTF_OP_END,
  /* A shortcut through the `jump` whole-byte numbers that follow, which take `length` bits together. Where it
   * does not apply, they run one by one. */
  CTF_OP_RUN,
  CTF_OP_NUMBER,
  CTF_OP_STRING, /* For this and the next, the slot gets the text's offset in the args. */
  CTF_OP_TEXT,
  CTF_OP_LABEL,  /* Appends the labels of `source`. */
  CTF_OP_MARK,   /* Appends the start or the end of an object or array. */
  CTF_OP_REPEAT, /* Starts a loop, or goes to `jump` behind it. It has two slots. */
  CTF_OP_AGAIN,  /* Goes back to `jump` while elements remain. */
  CTF_OP_SELECT, /* Goes to the op that `ranges` give for `source`, else to `jump`, which is 0 for none. */
  CTF_OP_JUMP,
  /* A field in an option counts only if it was stamped later than each variant around it. */
  CTF_OP_STAMP,
  CTF_OP_REQUIRE,
  CTF_OP_REMEMBER, /* These two save and restore the position. */
  CTF_OP_RETURN
} ctf_opcode;

typedef struct ctf_op {
  uint8_t code;
  uint8_t kind;   /* The ctf_kind of a number; the td_arg_type of a mark. */
  bool is_silent; /* It appends nothing. */
  bool is_signed;
  bool is_big_endian;
  bool is_reversed;
  uint8_t exponent_bits;
  uint16_t bits;
  uint16_t roles;
  ctf_slot slot;
  ctf_slot source; /* Of a length or a selector. */
  uint32_t align_mask;
  uint32_t jump;
  td_string key;
  uint64_t length; /* Where there is no `source`. */
  const ctf_labels *ranges;

  /* Worked out ahead for the fast paths. */
  uint32_t room;       /* The args that td_ctf_run_shortcuts can append from here on; 0 where it stops. */
  uint32_t offset;     /* In bytes, from the start of the run. */
  uint8_t prefix_size; /* 0 if the key is too long. */
  uint8_t entry_size;
  uint8_t has_uint_form;
  uint64_t value_mask;
  uint64_t sign_bit;
  uint8_t prefix[CTF_PREFIX_BYTES]; /* The tag and the key, as packed args have them. */
} ctf_op;

/* A number or a text at the top level of an event. */
typedef struct ctf_field {
  td_string key;
  ctf_slot slot;
  bool is_text;
  bool is_signed;
  const ctf_labels *labels;
} ctf_field;

typedef struct ctf_event_class {
  uint64_t id;
  td_string name;
  uint32_t program; /* For both contexts and the payload. */
  ctf_slot pid;
  ctf_slot tid;
  ctf_slot cpu;
  bool has_thread_name;
  bool shows_packet_args; /* None of their keys is one of the event's. */
  TD_VECTOR(ctf_field) fields;
  struct ctf_meaning *meaning; /* Worked out at the first event. */
} ctf_event_class;

/* A field of the short header. It lies within one word. */
typedef struct ctf_header_field {
  uint8_t offset; /* In bytes, from the start of its half of the header. */
  uint8_t shift;
  uint64_t mask;
} ctf_header_field;

/* The usual form of an event header: an id and a timestamp, in either order. A timestamp that comes second,
 * with a wider alignment than the header's own, makes a second half. */
typedef struct ctf_short_header {
  bool exists;
  bool is_big_endian;
  uint32_t align_masks[2];
  uint32_t bits[2];
  ctf_header_field id;
  ctf_header_field time;
  uint64_t max_id;       /* Higher ones select another form. */
  uint32_t ids_in_place; /* Each lower id has this form, and is the index of its class. */
} ctf_short_header;

typedef struct ctf_stream_class {
  uint64_t id;
  uint32_t context_program;
  uint32_t header_program;
  ctf_short_header short_header;
  ctf_slot cpu;
  ctf_clock clock; /* Its frequency is 0 if there is none. */
  TD_VECTOR(ctf_event_class) events;
} ctf_stream_class;

typedef struct ctf_schema {
  bool is_ctf2;
  bool has_uuid;
  uint8_t uuid[CTF_UUID_BYTES];
  uint64_t identity;
  td_bytes environment;

  TD_VECTOR(ctf_op) ops; /* The program of the packet header comes first. */
  uint32_t slot_count;
  TD_VECTOR(ctf_stream_class) streams;
  td_map class_by_id; /* From the stream class's index plus 1, or 0, and an id to an index plus 1. */
} ctf_schema;

const ctf_schema *td_ctf_compile(ctf_model *model);
void td_ctf_plan_shortcuts(ctf_schema *schema); /* Its last step. */

/* Without `has_id`, these give class 0, or else the only one. NULL if there is no such class. */
ctf_stream_class *td_ctf_stream_class(const ctf_schema *schema, uint64_t id, bool has_id);
ctf_event_class *td_ctf_event_class(const ctf_schema *schema, const ctf_stream_class *stream, uint64_t id,
                                    bool has_id);

const ctf_field *td_ctf_field(const ctf_event_class *event, td_string key);

#endif
