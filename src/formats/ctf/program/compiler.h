/* The state that the parts of the compiler share. */
#ifndef TD_FORMATS_CTF_PROGRAM_COMPILER_H
#define TD_FORMATS_CTF_PROGRAM_COMPILER_H

#include "formats/ctf/program/schema.h"

/* What a path of member names leads to. In CTF 2 options take no step, so fields of several share a node. */
typedef struct ctf_node {
  struct ctf_node *parent;
  bool is_struct;
  bool is_finished_array;
  bool is_mixed;           /* Its integers are not all of one kind. */
  const ctf_type *integer; /* Or a boolean. NULL until one is compiled here. */
  ctf_slot slot;
  ctf_slot stamp;        /* Of an integer inside an option. */
  ctf_slot choice_stamp; /* Of a variant. */
} ctf_node;

/* Where a type is used. */
typedef struct ctf_place {
  ctf_node *node;
  ctf_node *structure; /* The innermost one around it. */
  uint32_t object;     /* Tells apart the objects of args, whose keys have to be unique. */
  td_string key;       /* 0 for an array's element. */
  uint32_t roles;
  bool is_silent;
  bool is_in_option;
  bool shows_only_label;
} ctf_place;

typedef struct ctf_compiler {
  ctf_model *model;
  ctf_schema *schema;
  size_t offset; /* Of the class, for errors. */
  size_t budget;

  ctf_scope scope;
  ctf_node *roots[CTF_SCOPE_COUNT];
  td_map children; /* From a node and a name to the index plus 1. */
  TD_VECTOR(ctf_node *) nodes;
  td_map keys; /* Has each object, with each of its keys. */
  uint32_t object_count;
  uint32_t next_slot;

  uint32_t alignment; /* Owed to the next op. */
  uint32_t run;       /* The last CTF_OP_RUN. */

  /* Of the current stream class. */
  uint32_t packet_program;
  bool has_timestamp;
  bool is_header_needed; /* An event refers to a field of its header. */
  td_string mapped_clock;
} ctf_compiler;

/* ops.c */

/* Aliases can make a short text stand for billions of fields, so all work is counted. */
void td_ctf_spend(ctf_compiler *compiler, size_t amount);
ctf_slot td_ctf_new_slot(ctf_compiler *compiler);
uint32_t td_ctf_next_op(const ctf_compiler *compiler);
/* The pointer holds until the next op is added. */
ctf_op *td_ctf_add_op(ctf_compiler *compiler, ctf_opcode code, ctf_slot slot, ctf_slot source);
/* The op that reads a number or a text. */
ctf_op *td_ctf_add_leaf(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place);
void td_ctf_add_label(ctf_compiler *compiler, const ctf_labels *labels, ctf_slot source, td_string key);
ctf_short_header td_ctf_find_short_header(const ctf_schema *schema, uint32_t program);

/* locations.c */

ctf_node *td_ctf_child(ctf_compiler *compiler, ctf_node *parent, td_string name); /* Finds or adds it. */
/* Finds the integer, and adds the ops that check that the event has it. */
const ctf_node *td_ctf_locate(ctf_compiler *compiler, const ctf_location *location, const ctf_place *place);

/* fields.c */

bool td_ctf_has_key(const ctf_compiler *compiler, uint32_t object, td_string key);
void td_ctf_add_keys(ctf_compiler *compiler, uint32_t object, const ctf_type *structure);
/* `outer` is the place of the structure, but with the object that its members go to. */
ctf_place td_ctf_member_place(ctf_compiler *compiler, const ctf_place *outer, const ctf_member *member);
void td_ctf_compile_field(ctf_compiler *compiler, const ctf_type *type, const ctf_place *where);

#endif
