/* The numbers of Tracy's wire protocol. They shift with nearly every release. */
#ifndef TD_REPLAY_PROTOCOL_H
#define TD_REPLAY_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

typedef struct td_protocol {
  uint8_t number;
  char releases[8];

  /* Messages. */
  uint8_t zone_begin;
  uint8_t zone_end;
  uint8_t terminate;
  uint8_t thread_context;
  uint8_t zone_color;
  uint8_t frame_mark;
  uint8_t source_location;
  uint8_t acknowledge;
  uint8_t no_source_code;
  uint8_t no_symbol_code;
  uint8_t string;
  uint8_t thread_name;
  uint8_t plot_name;
  uint8_t frame_name;

  /* Queries. */
  uint8_t ask_to_disconnect;
  uint8_t ask_for_source_code; /* The next two numbers start a transfer and carry a part of it. */
} td_protocol;

/* The queries that have kept their numbers. */
enum {
  TD_ASK_TO_TERMINATE,
  TD_ASK_FOR_STRING,
  TD_ASK_FOR_THREAD_NAME,
  TD_ASK_FOR_LOCATION,
  TD_ASK_FOR_PLOT_NAME,
  TD_ASK_FOR_FRAME_NAME,
  TD_ASK_FOR_SYMBOL_CODE = 12
};

/* The first protocol with each change of shape. */
enum { TD_PROTOCOL_SOURCE_CODE_IDS = 63, TD_PROTOCOL_NO_DELAY = 76, TD_PROTOCOL_PACKED_TIMES = 82 };

/* The known protocols, oldest first; NULL past the last. */
const td_protocol *td_protocol_at(uint32_t index);

#endif
