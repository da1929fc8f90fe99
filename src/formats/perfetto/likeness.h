/* Tells packets from other bytes: at the start of a file, which has no signature, and behind damage. */
#ifndef TD_FORMATS_PERFETTO_LIKENESS_H
#define TD_FORMATS_PERFETTO_LIKENESS_H

#include "formats/format.h"
#include "syntax/protobuf.h"

td_sniff td_pf_sniff(const td_head *head);

/* Whether `bytes` start with a whole packet, and then end or go on with another. */
bool td_pf_starts_with_packets(td_bytes bytes);

/* Whether it looks like one of the usual fields of a packet. */
bool td_pf_is_packet_field(const td_pb_field *field);

#endif
